//! Which members a change to a package can reach.

use crate::workspace::Workspace;
use anyhow::{Context, Result};
use cargo_metadata::DependencyKind;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

/// How a package uses another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    InTests,
    AtRunTime,
    /// It may run it in a build script or a proc macro, where no test is credited.
    AtBuildTime,
}

/// The users of each package, by name.
pub struct Graph(BTreeMap<String, BTreeMap<String, Use>>);

#[derive(Deserialize)]
struct Lock {
    package: Vec<Locked>,
}

#[derive(Deserialize)]
struct Locked {
    name: String,
    /// Each a name, perhaps followed by a version.
    #[serde(default)]
    dependencies: Vec<String>,
}

impl Graph {
    /// The lock file also has the ways from one member to another that lead through a `[patch]`.
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let path = workspace.root.join("Cargo.lock");
        let context = || format!("cannot read {}", path.display());
        let lock: Lock = toml::from_str(&std::fs::read_to_string(&path).with_context(context)?)
            .with_context(context)?;
        let (members, mut users) = (
            workspace.members(),
            BTreeMap::<String, BTreeMap<_, _>>::new(),
        );
        for package in &lock.package {
            let member = members.iter().find(|member| *member.name == package.name);
            let is_macro = member
                .is_some_and(|member| member.targets.iter().any(|target| target.is_proc_macro()));
            for name in package
                .dependencies
                .iter()
                .filter_map(|dependency| dependency.split(' ').next())
            {
                let declared = member
                    .iter()
                    .flat_map(|member| &member.dependencies)
                    .filter(|dependency| dependency.name == name);
                let uses = declared.map(|dependency| match dependency.kind {
                    DependencyKind::Development => Use::InTests,
                    DependencyKind::Normal if !is_macro => Use::AtRunTime,
                    _ => Use::AtBuildTime,
                });
                users
                    .entry(name.to_owned())
                    .or_default()
                    .insert(package.name.clone(), uses.max().unwrap_or(Use::AtBuildTime));
            }
        }
        Ok(Self(users))
    }

    fn users<'a>(&'a self, package: &str) -> impl Iterator<Item = (&'a str, Use)> + use<'a> {
        self.0
            .get(package)
            .into_iter()
            .flatten()
            .map(|(user, &how)| (user.as_str(), how))
    }

    /// `package`, and those whose own code is built with it.
    fn containing<'a>(&'a self, package: &'a str) -> BTreeSet<&'a str> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![package]);
        while let Some(next) = pending.pop() {
            if found.insert(next) {
                pending.extend(
                    self.users(next)
                        .filter(|&(_, how)| how != Use::InTests)
                        .map(|(user, _)| user),
                );
            }
        }
        found
    }

    /// `package`, and those whose tests are built with it.
    pub fn dependents<'a>(&'a self, package: &'a str) -> BTreeSet<&'a str> {
        let containing = self.containing(package);
        containing
            .iter()
            .flat_map(|inner| self.users(inner))
            .map(|(user, _)| user)
            .chain([package])
            .collect()
    }

    /// The packages that may run code of `package` while they, or their users, are built.
    pub fn build_time_users<'a>(&'a self, package: &'a str) -> BTreeSet<&'a str> {
        let users = self
            .containing(package)
            .into_iter()
            .flat_map(|inner| self.users(inner));
        users
            .filter(|&(_, how)| how == Use::AtBuildTime)
            .map(|(user, _)| user)
            .collect()
    }
}
