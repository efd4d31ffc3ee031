//! The `covdata` command, on data from Go and on files made here.

mod damage;
mod fleet;
mod formats;
mod go_faults;
mod golden;
mod laws;
mod support;
