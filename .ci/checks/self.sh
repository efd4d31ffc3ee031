#!/usr/bin/env bash
# Measures this project with itself, and fails if too little of it is tested.
set -euo pipefail

# The runtime includes its own text, so it can have no probes. The two tests are skipped because
# the measured tool, as their fixtures' runner, would write its own runs into their data.
cargo run --quiet --locked -- cover --workspace --strict --by crate --exclude-from-report cover-runtime \
    --fail-under-lines 85 --fail-under-functions 90 --fail-under-branches 60 \
    -- --skip affected::each_kind_of_change --skip affected::skipped_tests
