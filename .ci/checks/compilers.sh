#!/usr/bin/env bash
# Runs the hazards with the oldest supported Rust and with a newer one than ours,
# and the other tests of `cargo cover` too with the build directory of Cargo 1.100.
set -euo pipefail
source .ci/tools.sh

conda rust-1.85 rust=1.85
conda rust-1.96 rust=1.96 rust-std-wasm32-unknown-unknown=1.96 \
    rust-std-x86_64-pc-windows-msvc=1.96 rust-std-aarch64-apple-darwin=1.96

export COVER_TEST_MODES="--mode count"
COVER_TEST_TOOLCHAIN="$tools/rust-1.96" cargo test --test cover hazards::
COVER_TEST_TOOLCHAIN="$tools/rust-1.96" COVER_TEST_NEW_LAYOUT=1 cargo test --test cover -- --skip generated::
# These cases are written in Rust that 1.85 itself does not accept.
COVER_TEST_TOOLCHAIN="$tools/rust-1.85" cargo test --test cover hazards:: -- \
    --skip cfg_attributes --skip let_chains --skip lifetime_extension --skip low_level --skip match_guards
