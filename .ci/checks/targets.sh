#!/usr/bin/env bash
# Runs WebAssembly in Node and aarch64 under qemu, and checks the Windows and macOS back ends.
set -euo pipefail
source .ci/tools.sh

debian node nodejs
debian qemu-aarch64 qemu-user
debian aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu libc6-dev-arm64-cross
conda rust-1.94 rust=1.94 rust-std-aarch64-unknown-linux-gnu=1.94
conda rust-1.96 rust=1.96 rust-std-wasm32-unknown-unknown=1.96 \
    rust-std-x86_64-pc-windows-msvc=1.96 rust-std-aarch64-apple-darwin=1.96

COVER_TEST_TOOLCHAIN="$tools/rust-1.94" cargo test --test cover -- --ignored aarch64_under
COVER_TEST_TOOLCHAIN="$tools/rust-1.96" cargo test --test cover -- --ignored wasm_in_node windows_and_macos

export PATH="$tools/rust-1.96/bin:$PATH" CARGO_TARGET_DIR=target/other-systems
for target in x86_64-pc-windows-msvc aarch64-apple-darwin; do
    # The override skips zstd's build script, which needs that system's C compiler.
    RUSTFLAGS=-Dwarnings cargo check --quiet --locked --workspace --target "$target" \
        --config "target.$target.zstd.rustc-link-lib=[]"
done
RUSTFLAGS=-Dwarnings cargo check --quiet --locked -p cover-runtime --target wasm32-unknown-unknown
