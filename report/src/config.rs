//! `[workspace.metadata.cover]` or `[package.metadata.cover]`.

use crate::gate::{Floor, Limits};
use crate::{Error, Globs};
use covdata::Mode;
use serde::{Deserialize, Deserializer, Serialize};
use std::path::Path;
use std::{fs, io};

/// The settings in a workspace's manifest. Flags override them.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Config {
    /// What the counters hold.
    #[serde(deserialize_with = "mode", serialize_with = "name_only")]
    pub mode: Option<Mode>,
    /// Whether to record the condition vectors of decisions.
    pub mcdc: Option<bool>,
    /// Whether code that cannot be measured fails the build.
    pub strict: Option<bool>,
    /// Whether to set `cfg(coverage)`.
    pub cfg_coverage: Option<bool>,
    /// Patterns of code that is meant to be rare.
    pub rare: Vec<String>,
    /// Files to leave out of every report.
    #[serde(serialize_with = "name_only")]
    pub exclude: Globs,
    /// Files to leave out, as for `--ignore-filename-regex`.
    pub ignore_filename_regex: Option<String>,
    /// Whether to leave out statements and arms that only call `unreachable!`.
    pub exclude_unreachable: bool,
    /// Whether to leave out the branch of each `?`.
    pub exclude_try: bool,
    /// Files whose changed code may go uncompiled without counting against a patch.
    #[serde(serialize_with = "name_only")]
    pub allow_uncompiled: Globs,
    /// The same for code whose `cfg` contains one of these texts.
    pub allow_uncompiled_cfg: Vec<String>,
    /// The least coverage of some packages or paths.
    pub floors: Vec<Floor>,
    /// The gates on the whole report, whose keys stand beside the others.
    #[serde(skip)]
    pub limits: Limits,
}

impl Config {
    /// Reads the `Cargo.toml` in `workspace_root`. Without one, every setting has its default.
    pub fn load(workspace_root: &Path) -> Result<Self, Error> {
        let path = workspace_root.join("Cargo.toml");
        match fs::read_to_string(&path) {
            Ok(text) => Self::parse(&text).map_err(|problem| Error::Config { path, problem }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            Err(source) => Err(Error::Read { path, source }),
        }
    }

    fn parse(manifest: &str) -> Result<Self, String> {
        let manifest: toml::Table = manifest.parse().map_err(|error| format!("{error}"))?;
        let mut sections = ["workspace", "package"].into_iter().filter_map(|owner| {
            let section = manifest.get(owner)?.get("metadata")?.get("cover")?;
            Some((owner, section))
        });
        match (sections.next(), sections.next()) {
            (None, _) => Ok(Self::default()),
            (Some((owner, section)), None) => Self::from_section(section)
                .map_err(|problem| format!("[{owner}.metadata.cover]: {problem}")),
            (Some(_), Some(_)) => Err("it has both [workspace.metadata.cover] and \
                [package.metadata.cover]; move every key to the former"
                .into()),
        }
    }

    fn from_section(section: &toml::Value) -> Result<Self, String> {
        check_keys(section, &[keys::<Self>(), keys::<Limits>()].concat())?;
        let floors = section.get("floors").and_then(toml::Value::as_array);
        for floor in floors.into_iter().flatten() {
            check_keys(floor, &keys::<Floor>())?;
        }
        let one_line = |error: toml::de::Error| error.to_string().trim().replace('\n', " ");
        let mut config: Self = section.clone().try_into().map_err(one_line)?;
        config.limits = section.clone().try_into().map_err(one_line)?;
        config.floors.iter().try_for_each(Floor::validate)?;
        Ok(config)
    }
}

/// The keys that `T` reads, taken from the type so that no list can fall behind it.
fn keys<T: Default + Serialize>() -> Vec<String> {
    match serde_json::to_value(T::default()) {
        Ok(serde_json::Value::Object(fields)) => fields.into_iter().map(|(key, _)| key).collect(),
        _ => Vec::new(),
    }
}

/// Serialises a field for [`keys`], which needs no value.
pub(crate) fn name_only<T, S: serde::Serializer>(_: &T, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_none()
}

fn check_keys(table: &toml::Value, known: &[String]) -> Result<(), String> {
    let mut given = table.as_table().into_iter().flat_map(toml::Table::keys);
    let Some(unknown) = given.find(|key| !known.contains(key)) else {
        return Ok(());
    };
    let likeness = |key: &String| strsim::jaro_winkler(key, unknown);
    let nearest = known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let nearest = nearest.map_or("", String::as_str);
    Err(format!(
        "unknown key `{unknown}`; did you mean `{nearest}`?"
    ))
}

fn mode<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Mode>, D::Error> {
    match &*String::deserialize(input)? {
        "set" => Ok(Some(Mode::Set)),
        "count" => Ok(Some(Mode::Count)),
        other => Err(serde::de::Error::unknown_variant(other, &["set", "count"])),
    }
}
