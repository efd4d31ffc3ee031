//! Splits a unified diff into files and hunks.

use super::header::Header;
use super::{ChangedFile, Hunk};
use std::ops::Range;

const COMBINED: &str = "it is the combined diff of a merge; make one against a single parent";
const NOT_A_DIFF: &str =
    "it is not a unified diff in UTF-8; write one with `git diff --output=FILE`";

pub(super) fn files(text: &str) -> Result<Vec<ChangedFile>, String> {
    let text = text.trim_start_matches('\u{feff}');
    // No line of a plain diff starts with an escape, as those of `color.ui=always` do.
    if text.starts_with('\x1b') || text.contains("\n\x1b") {
        return files(&anstream::adapter::strip_str(text).to_string());
    }
    let mut files = Vec::<(Header, Vec<Hunk>)>::new();
    let mut lines = (1..)
        .zip(text.lines().map(|line| line.trim_end_matches('\r')))
        .peekable();
    while let Some((number, line)) = lines.next() {
        let line = line.trim_end();
        let damaged = || format!("the hunk at line {number} is damaged or cut short");
        if let Some(both) = line.strip_prefix("diff --git ")
            && !both.contains('\r')
        {
            files.push((Header::of_git(both), Vec::new()));
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some((_, new)) = lines.next_if(|(_, next)| next.starts_with("+++ "))
        {
            let continues = files
                .last()
                .is_some_and(|(header, _)| header.sides.is_none());
            files.extend((!continues).then(Default::default));
            let last = files.len() - 1;
            files[last].0.sides = Some((old, new[4..].trim_end()));
        } else if line.starts_with("@@@") {
            return Err(COMBINED.into());
        } else if line.starts_with("@@") {
            let body = lines.by_ref().map(|(_, line)| line);
            let read = files
                .last_mut()
                .and_then(|(_, hunks)| read_hunk(line, body, hunks));
            read.ok_or_else(damaged)?;
        } else if line.starts_with('+') && !files.is_empty() {
            return Err(damaged());
        } else if let Some((header, _)) = files.last_mut() {
            header.extend(line);
        }
    }
    if files.is_empty() && !text.trim().is_empty() {
        return Err(NOT_A_DIFF.into());
    }
    let file = |(header, hunks): (Header, _)| ChangedFile {
        hunks,
        ..header.file()
    };
    Ok(files.into_iter().map(file).collect())
}

/// Reads the lines that the `@@` line announces, and adds each run of changed ones to `hunks`.
fn read_hunk<'a>(
    announcement: &str,
    body: impl Iterator<Item = &'a str>,
    hunks: &mut Vec<Hunk>,
) -> Option<()> {
    let mut ranges = announcement.split(' ').skip(1);
    let mut old = line_range(ranges.next()?.strip_prefix('-')?)?;
    let mut new = line_range(ranges.next()?.strip_prefix('+')?)?;
    let mut body = body.filter(|line| !line.starts_with('\\'));
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    while !(old.is_empty() && new.is_empty()) {
        let line = body.next()?;
        // Editors strip the space from an empty line of context.
        let (sign, text) = line.split_at_checked(line.len().min(1))?;
        let text = text.trim_start_matches('\u{feff}');
        match sign {
            "-" => removed.push(old.next().map(|_| text)?),
            "+" => added.push(new.next().map(|_| text)?),
            " " | "" => {
                push_run(hunks, (old.next()?, &removed), (new.next()?, &added));
                removed.clear();
                added.clear();
            }
            _ => return None,
        }
    }
    push_run(hunks, (old.start, &removed), (new.start, &added));
    Some(())
}

/// `START` or `START,COUNT`. With no lines, START is the line before.
fn line_range(text: &str) -> Option<Range<u32>> {
    let (start, count) = text.split_once(',').unwrap_or((text, "1"));
    let (start, count): (u32, u32) = (start.parse().ok()?, count.parse().ok()?);
    let start = start.checked_add((count == 0).into())?;
    Some(start..start.checked_add(count)?)
}

/// Each side is its lines and the number that follows them.
fn push_run(hunks: &mut Vec<Hunk>, old: (u32, &[&str]), new: (u32, &[&str])) {
    let ((old_end, removed), (new_end, added)) = (old, new);
    let (old_start, new_start) = (old_end - removed.len() as u32, new_end - added.len() as u32);
    // Where line ends were converted, equal lines stand on both sides.
    let mut at = (0, 0);
    let end = (removed.len(), added.len());
    for next in equal_lines(removed, added).into_iter().chain([end]) {
        if next != at {
            hunks.push(Hunk {
                old: old_start + at.0 as u32..old_start + next.0 as u32,
                new: new_start + at.1 as u32..new_start + next.1 as u32,
                added: added[at.1..next.1]
                    .iter()
                    .map(|&line| line.into())
                    .collect(),
            });
        }
        at = (next.0 + 1, next.1 + 1);
    }
}

/// The indices of the lines that the two sides have in common, in order.
fn equal_lines(removed: &[&str], added: &[&str]) -> Vec<(usize, usize)> {
    if removed.is_empty() || added.is_empty() {
        return Vec::new();
    }
    let mut input = imara_diff::InternedInput::default();
    input.update_before(removed.iter().copied());
    input.update_after(added.iter().copied());
    let diff = imara_diff::Diff::compute(imara_diff::Algorithm::Myers, &input);
    let kept = (0..removed.len()).filter(|&index| !diff.is_removed(index as u32));
    kept.zip((0..added.len()).filter(|&index| !diff.is_added(index as u32)))
        .collect()
}
