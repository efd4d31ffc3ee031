//! `covsuite.<id>`: what one `cargo cover` command ran, and how it ended.

/// One `cargo cover` command. Gates need it to tell a failed or missing shard from a complete one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Suite {
    /// Random, as 32 hexadecimal digits. Copies of a suite count once.
    pub id: String,
    /// The subcommand and the arguments that chose what ran, such as `test --workspace`.
    pub selection: String,
    /// The Cargo packages to report on; other packages in the data were only dependencies.
    pub packages: Vec<String>,
    /// Whether the tests ran to the end and passed. False while they are running.
    pub passed: bool,
    /// The git commit of the sources, with `-dirty` after local changes.
    pub commit: Option<String>,
    /// When it began, in Unix nanoseconds.
    pub start: u64,
}
