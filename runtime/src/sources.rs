//! This crate's own source, which `cargo cover` carries to compile it for the user's target.

macro_rules! sources {
    ($($path:literal)*) => { &[$(($path, include_str!($path))),*] };
}

/// Each file's path below `src`, and its text.
pub const SOURCES: &[(&str, &str)] = sources! {
    "archive.rs" "bare.rs" "constructors.rs" "control.rs" "digest.rs" "forms.rs" "lib.rs" "probe.rs"
    "registry.rs" "text.rs"
    "format/args.rs" "format/counters.rs" "format/live.rs" "format/meta.rs" "format/mod.rs"
    "hosted/blocks.rs" "hosted/files.rs" "hosted/mod.rs" "hosted/program.rs" "hosted/settings.rs"
    "hosted/shared.rs"
    "sys/linux.rs" "sys/macos.rs" "sys/mod.rs" "sys/unix.rs" "sys/windows.rs"
};
