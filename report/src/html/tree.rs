//! The tree of crates, directories and files.

use super::names::{self, FilePages};
use crate::model::{File, Language, Report, Skip, Source, Totals};
use crate::words::skip_kind;
use std::collections::BTreeMap;

/// The most rows in one page's tree. Deeper levels are left to the pages of their directories.
const MAX_ROWS: usize = 1000;
/// A directory with more entries than this is split into ranges of names.
const MAX_ENTRIES: usize = 500;
/// The deepest level that the style sheet indents.
const MAX_DEPTH: usize = 7;

/// A file, or a crate or directory with what is in it.
pub struct Node<'a> {
    /// What its row says.
    pub name: String,
    /// The path of the file or directory.
    pub path: String,
    pub page: String,
    pub totals: Totals,
    /// By name.
    pub children: Vec<Node<'a>>,
    pub file: Option<&'a File>,
    pub is_crate: bool,
}

/// A node as a row of a table.
pub struct Row<'a> {
    pub node: &'a Node<'a>,
    pub depth: usize,
    /// Whether it has children that are not in this table.
    pub cut: bool,
}

impl<'a> Node<'a> {
    /// The whole report. Several crates each get a node; Go's packages are its directories.
    pub fn root(report: &'a Report, title: &str) -> Self {
        let files: Vec<_> = report.files.iter().filter(|file| has_page(file)).collect();
        let mut packages = BTreeMap::<&str, Vec<&File>>::new();
        for file in files.iter().filter(|file| file.language == Language::Rust) {
            packages.entry(&file.package).or_default().push(file);
        }
        let has_go = files.iter().any(|file| file.language == Language::Go);
        let children = if packages.len() > 1 && !has_go {
            let crates = packages
                .into_iter()
                .map(|(name, files)| Self::package(name, &files));
            in_ranges(crates.collect(), "")
        } else {
            entries(&files, 0, "")
        };
        Self {
            page: "index.html".into(),
            ..Self::group(title, "", "", children)
        }
    }

    fn package(name: &str, files: &[&'a File]) -> Self {
        let directory = common_directory(files, 0);
        let children = entries(files, directory.len(), name);
        Self {
            is_crate: true,
            ..Self::group(name, directory, "crate", children)
        }
    }

    fn group(name: &str, path: &str, package: &str, children: Vec<Self>) -> Self {
        Self {
            name: name.into(),
            path: path.into(),
            page: names::group_page(name, &format!("{package}\0{path}\0{name}")),
            totals: children.iter().map(|child| child.totals).sum(),
            children,
            file: None,
            is_crate: false,
        }
    }

    fn file(file: &'a File, start: usize) -> Self {
        Self {
            name: file.path[start..].into(),
            path: file.path.clone(),
            page: FilePages::new(&file.path).part(0),
            totals: file.totals,
            children: Vec::new(),
            file: Some(file),
            is_crate: false,
        }
    }

    /// The part of the path that the tree shows by nesting, and a flat list must spell out.
    pub fn directory(&self) -> &str {
        self.path.strip_suffix(&self.name).unwrap_or_default()
    }

    /// Why the file has no text or no figures, in a word or two.
    pub fn source_tag(&self) -> Option<&'static str> {
        let file = self.file?;
        match file.source {
            Source::Current(_) if file.is_listed() => None,
            Source::Current(_) => skipped_code(file).next().map(|skip| skip_kind(skip.kind)),
            Source::Stale => Some("stale"),
            Source::Missing(_) => Some("no source"),
        }
    }

    /// Every node from here down in reading order, each at the end of its chain of ancestors.
    pub fn trails(&'a self) -> Vec<Vec<&'a Self>> {
        let mut trails = vec![vec![self]];
        for mut trail in self.children.iter().flat_map(Self::trails) {
            trail.insert(0, self);
            trails.push(trail);
        }
        trails
    }

    /// The rows of this node's page: as many whole levels as fit, most missed lines first.
    pub fn rows(&'a self) -> Vec<Row<'a>> {
        let mut level: Vec<&Self> = self.children.iter().collect();
        let (mut count, mut last_depth) = (level.len(), 0);
        while last_depth < MAX_DEPTH {
            level = level.iter().flat_map(|node| &node.children).collect();
            count += level.len();
            if count > MAX_ROWS {
                break;
            }
            last_depth += 1;
        }
        let mut rows = Vec::new();
        self.add_rows(0, last_depth, &mut rows);
        rows
    }

    fn add_rows(&'a self, depth: usize, last_depth: usize, rows: &mut Vec<Row<'a>>) {
        let mut children: Vec<_> = self.children.iter().collect();
        children.sort_by_key(|node| std::cmp::Reverse(node.totals.lines.missed()));
        for node in children {
            let cut = depth == last_depth && node.file.is_none();
            rows.push(Row { node, depth, cut });
            if !cut {
                node.add_rows(depth + 1, last_depth, rows);
            }
        }
    }
}

/// The skips that stand for code, which tests are not.
fn skipped_code(file: &File) -> impl Iterator<Item = &Skip> {
    file.skips.iter().filter(|skip| !skip.lines.is_empty())
}

/// A file that is wholly left out has a page too, to say why.
pub fn has_page(file: &File) -> bool {
    file.is_listed() || skipped_code(file).next().is_some()
}

/// The longest directory that holds all of `files`, which share their first `start` bytes.
fn common_directory<'a>(files: &[&'a File], start: usize) -> &'a str {
    // They are sorted, so the first and the last differ soonest.
    let (first, last) = (&files[0].path, &files[files.len() - 1].path);
    let ends = first[start..]
        .match_indices('/')
        .map(|(at, _)| start + at + 1);
    let shared = ends
        .take_while(|&end| last.starts_with(&first[..end]))
        .last();
    &first[..shared.unwrap_or(start)]
}

/// The nodes in the directory that the first `start` bytes of each path name. A directory that
/// holds only another is joined with it.
fn entries<'a>(files: &[&'a File], start: usize, package: &str) -> Vec<Node<'a>> {
    let mut directories = BTreeMap::<&str, Vec<&File>>::new();
    let mut leaves = Vec::new();
    for &file in files {
        match file.path[start..].split_once('/') {
            Some((name, _)) => directories.entry(name).or_default().push(file),
            None => leaves.push(Node::file(file, start)),
        }
    }
    let directories = directories.into_values().map(|files| {
        let path = common_directory(&files, start);
        let name = path[start..]
            .strip_suffix('/')
            .filter(|name| !name.is_empty());
        let children = entries(&files, path.len(), package);
        Node::group(name.unwrap_or("/"), path, package, children)
    });
    in_ranges(directories.chain(leaves).collect(), package)
}

fn in_ranges<'a>(nodes: Vec<Node<'a>>, package: &str) -> Vec<Node<'a>> {
    if nodes.len() <= MAX_ENTRIES {
        return nodes;
    }
    let mut nodes = nodes.into_iter().peekable();
    let mut ranges = Vec::new();
    while nodes.peek().is_some() {
        let children: Vec<_> = nodes.by_ref().take(MAX_ENTRIES).collect();
        let (first, last) = (&children[0], &children[children.len() - 1]);
        let (name, path) = (
            format!("{} … {}", first.name, last.name),
            first.path.clone(),
        );
        ranges.push(Node::group(&name, &path, package, children));
    }
    ranges
}
