//! Gates: limits on a report that decide the exit status.

mod limits;

pub use limits::{Floor, Limits, Percent};
