#!/usr/bin/env bash
# Drives the HTML report in Chromium, and type-checks its scripts.
set -euo pipefail

tools="${COVER_CI_TOOLS:-$HOME/.cache/cargo-cover-ci}/browser"

if ! command -v chromium >/dev/null || ! command -v npm >/dev/null; then
    apt-get update -qq
    command -v chromium >/dev/null || apt-get install -y -qq chromium
    command -v npm >/dev/null || apt-get install -y -qq nodejs npm
fi
if ! cmp -s tests/browser/package.json "$tools/installed.json"; then
    mkdir -p "$tools"
    cp tests/browser/package.json "$tools"
    npm install --prefix "$tools" --no-audit --no-fund --silent
    cp tests/browser/package.json "$tools/installed.json"
fi

"$tools/node_modules/.bin/tsc" --noEmit --allowJs --checkJs --strict \
    --target es2023 --lib es2023,dom,dom.iterable report/assets/*.js

cargo build --quiet --bins --example synthetic-data
COVER_BIN="$(realpath "${CARGO_TARGET_DIR:-target}/debug")" \
    CHROMIUM="$(command -v chromium)" \
    NODE_PATH="$tools/node_modules" \
    node --test tests/browser/report.test.js
