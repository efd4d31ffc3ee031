//! The keys that we add to a counter file's args table. Go ignores them.

/// A key and its value.
pub type Arg<'a> = (&'a [u8], &'a [u8]);

/// Starts every key of ours. A file with any such key must have [`CHECKSUM`] and [`VERSION`].
pub const NAMESPACE: &str = "rust.";
/// The CRC-32 of the file in hexadecimal; see [`super::counters::CHECKSUM_DIGITS`].
pub const CHECKSUM: &str = "rust.crc32";
/// The version of these keys; readers refuse one above [`CURRENT_VERSION`].
pub const VERSION: &str = "rust.version";
/// The value that is written for [`VERSION`].
pub const CURRENT_VERSION: &str = "1";
/// The run's random identity, as 32 hexadecimal digits.
pub const RUN_ID: &str = "rust.run";
/// Present, as `1`, when the run could still count after the file was written. Such snapshots and
/// the run's other copies combine by maximum.
pub const SNAPSHOT: &str = "rust.snapshot";
/// When the run began, in decimal Unix nanoseconds.
pub const START: &str = "rust.start";
/// When the counters were read, in decimal Unix nanoseconds. Live files have none.
pub const END: &str = "rust.end";
/// The file name of the executable.
pub const PROGRAM: &str = "rust.program";
/// The git commit that the program was built from, with `-dirty` after local changes.
pub const COMMIT: &str = "rust.commit";
/// The host name.
pub const HOST: &str = "rust.host";
/// The test that the run is credited to: its kind (`unit`, `integration` or `doc`), package,
/// binary and name, separated by tabs.
pub const TEST: &str = "rust.test";
/// Starts the key of a label from `RUSTCOVERLABELS`.
pub const LABEL_PREFIX: &str = "rust.label.";
