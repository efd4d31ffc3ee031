#!/usr/bin/env bash
# Fuzzes each reader for SECONDS (default 60), starting from the stored data.
# Needs a nightly toolchain and `cargo install cargo-fuzz`.
set -euo pipefail
cd "$(dirname "$0")"

mkdir -p corpus/{file,package,bundle}
for dir in ../testdata/formats/v1/*/ ../testdata/go/{twoprog,go120}/a/; do
    name="$(cksum <<<"$dir" | cut -d ' ' -f 1)"
    tar -cf "corpus/bundle/$name" -C "$dir" .
    for meta in "$dir"covmeta.*; do
        # The offset of the last blob, which runs to the end of the file.
        packages=$(od -An -tu8 -j16 -N8 "$meta")
        offset=$(od -An -tu8 -j$((48 + 8 * packages)) -N8 "$meta")
        tail -c +$((offset + 1)) "$meta" >"corpus/package/${meta##*.}"
        for file in "$dir"cov*."${meta##*.}"*; do
            cat "$meta" "$file" >"corpus/file/${file##*/}"
        done
    done
done
cp ../testdata/formats/v1/*/covsuite.* corpus/file

for target in file package bundle; do
    # The readers have no unsafe code for a sanitizer to watch.
    cargo +nightly fuzz run --sanitizer none --debug-assertions --codegen-units 16 "$target" \
        -- -max_total_time="${1:-60}" -timeout=10
done
