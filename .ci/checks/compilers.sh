#!/usr/bin/env bash
# Runs the hazards with the oldest supported Rust and with a newer one than ours.
set -euo pipefail
source .ci/tools.sh

conda rust-1.85 rust=1.85
conda rust-1.96 rust=1.96 rust-std-wasm32-unknown-unknown=1.96 \
    rust-std-x86_64-pc-windows-msvc=1.96 rust-std-aarch64-apple-darwin=1.96

export COVER_TEST_MODES="--mode count"
COVER_TEST_TOOLCHAIN="$tools/rust-1.96" cargo test --test cover hazards::
# These cases are written in Rust that 1.85 itself does not accept.
COVER_TEST_TOOLCHAIN="$tools/rust-1.85" cargo test --test cover hazards:: -- \
    --skip cfg_attributes --skip let_chains --skip lifetime_extension --skip low_level --skip match_guards
