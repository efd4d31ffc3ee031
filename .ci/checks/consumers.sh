#!/usr/bin/env bash
# Feeds the exports to genhtml, diff-cover and pycobertura, and the CI recipes to actionlint.
set -euo pipefail

tools="${COVER_CI_TOOLS:-$HOME/.cache/cargo-cover-ci}/consumers"
export PATH="$tools/python/bin:$PATH:$tools/conda/bin"

if ! command -v genhtml >/dev/null; then
    apt-get update -qq
    apt-get install -y -qq lcov
fi
if [ ! -x "$tools/python/bin/pycobertura" ]; then
    python3 -m venv "$tools/python"
    "$tools/python/bin/pip" install --quiet diff-cover==12.1.2 pycobertura==4.1.0
fi
if ! command -v actionlint >/dev/null; then
    micromamba create --quiet --yes --prefix "$tools/conda" -c conda-forge actionlint=1.7.12
fi

cargo test --quiet --test report -- --ignored consumers::
