#!/usr/bin/env bash
# Has Go's own tool read what instrumented programs and covdata write.
set -euo pipefail
source .ci/tools.sh

if ! command -v go >/dev/null; then
    conda go go-nocgo=1.26
    export PATH="$tools/go/bin:$PATH"
fi
CGO_ENABLED=0 GOTOOLCHAIN=local cargo test --workspace --test cover --test covdata -- --ignored real_go
