//! The names of pages. The report is one flat directory, and no name depends on a path's being
//! harmless: each is a few safe characters and a hash, which also keeps `a.rs` and `A.rs` apart.

use md5::{Digest, Md5};

/// A longer file is split over several pages, so that each opens at once.
pub const LINES_PER_PAGE: u32 = 10_000;

/// A short digest of `text`, in hexadecimal.
pub fn digest(text: &str) -> String {
    format!("{:x}", Md5::digest(text))[..12].to_owned()
}

fn stem(name: &str, identity: &str) -> String {
    let name = name.rsplit('/').next().unwrap_or_default();
    // Without dots, `aux.rs` cannot become a device name on Windows.
    let safe = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    let name: String = name.chars().take(32).map(safe).collect();
    format!("{name}-{}", digest(identity))
}

/// The page of the crate or directory `name`, which `identity` tells from all others.
pub fn group_page(name: &str, identity: &str) -> String {
    format!("{}-index.html", stem(name, identity))
}

/// The pages of one source file.
pub struct FilePages(String);

impl FilePages {
    pub fn new(path: &str) -> Self {
        Self(stem(path, path))
    }

    /// The page with this number, counted from 0.
    pub fn part(&self, part: u32) -> String {
        match part {
            0 => format!("{}.html", self.0),
            _ => format!("{}-{}.html", self.0, part + 1),
        }
    }

    /// The address of a line.
    pub fn line(&self, line: u32) -> String {
        format!(
            "{}#L{line}",
            self.part(line.saturating_sub(1) / LINES_PER_PAGE)
        )
    }
}
