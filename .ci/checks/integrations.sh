#!/usr/bin/env bash
# Runs the tests that need nextest, sccache or root.
set -euo pipefail
source .ci/tools.sh

conda sccache sccache
command -v cargo-nextest >/dev/null || conda nextest cargo-nextest
export PATH="$PATH:$tools/sccache/bin:$tools/nextest/bin"

cargo test --test cover -- --ignored nextest sccache
if [ "$(id -u)" = 0 ]; then
    cargo test --test cover -- --ignored as_root
fi
