//! Compares an LCOV report with the `//~` marks that `testdata/hazards/README.md` describes.

use crate::project::files_below;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Debug, Default, PartialEq)]
pub struct Lcov {
    /// Each file's lines with their counts.
    pub lines: BTreeMap<String, BTreeMap<usize, u64>>,
    /// Each file's lines with the counts of their branch outcomes.
    pub branches: BTreeMap<String, BTreeMap<usize, Vec<u64>>>,
}

impl Lcov {
    pub fn parse(text: &str) -> Self {
        let (mut lcov, mut file) = (Self::default(), String::new());
        for (kind, value) in text.lines().filter_map(|line| line.split_once(':')) {
            let fields: Vec<_> = value.split(',').collect();
            let (line, count) = (
                fields[0].parse().unwrap_or(0),
                fields[fields.len() - 1].parse().unwrap_or(0),
            );
            match kind {
                "SF" => file = value.to_owned(),
                "DA" => {
                    _ = lcov
                        .lines
                        .entry(file.clone())
                        .or_default()
                        .insert(line, count)
                }
                "BRDA" => lcov
                    .branches
                    .entry(file.clone())
                    .or_default()
                    .entry(line)
                    .or_default()
                    .push(count),
                _ => {}
            }
        }
        lcov
    }

    pub fn count(&self, file: &str, line: usize) -> Option<u64> {
        self.lines.get(file)?.get(&line).copied()
    }

    pub fn files(&self) -> Vec<&str> {
        self.lines.keys().map(String::as_str).collect()
    }

    /// Everything that contradicts the marks below `root`. Report paths are relative to `base`.
    pub fn mismatches(&self, root: &Path, base: &Path, has_counts: bool) -> Vec<String> {
        let (mut problems, mut marks) = (Vec::new(), 0);
        for path in files_below(root)
            .into_iter()
            .filter(|path| path.extension() != Some("md".as_ref()))
        {
            // A file that is reached through a link may be reported under either name.
            let is_same =
                |name: &&String| base.join(name).canonicalize().ok() == path.canonicalize().ok();
            let name = self.lines.keys().find(is_same).map_or("", String::as_str);
            let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
            for (line, (_, mark)) in (1..)
                .zip(text.split('\n'))
                .filter_map(|(line, text)| Some((line, text.rsplit_once("//~ ")?)))
            {
                marks += 1;
                let found = self.describe(name, line, mark.trim(), has_counts);
                if found != mark.trim() {
                    problems.push(format!(
                        "{}:{line}: expected {}, got {found}",
                        path.strip_prefix(root).unwrap().display(),
                        mark.trim()
                    ));
                }
            }
        }
        assert!(marks > 0, "there are no marks");
        problems
    }

    /// What the report says of a line, in as much detail as `mark` asks for.
    fn describe(&self, file: &str, line: usize, mark: &str, has_counts: bool) -> String {
        let wanted = mark.split(' ').next().unwrap();
        let state = match (self.count(file, line), wanted.parse::<u64>()) {
            (None, _) => "none".to_owned(),
            (Some(0), _) => "miss".to_owned(),
            (Some(count), Ok(_)) if has_counts => count.to_string(),
            (Some(_), Ok(wanted)) => wanted.max(1).to_string(),
            (Some(_), Err(_)) => "hit".to_owned(),
        };
        let outcomes = self
            .branches
            .get(file)
            .and_then(|lines| lines.get(&line))
            .cloned()
            .unwrap_or_default();
        let taken = outcomes.iter().filter(|&&count| count > 0).count();
        if mark.contains("branches") {
            format!("{state} branches {taken}/{}", outcomes.len())
        } else {
            state
        }
    }
}
