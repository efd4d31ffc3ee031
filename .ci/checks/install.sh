#!/usr/bin/env bash
# Installs from git and from the packaged crates, and runs each copy once its sources are gone.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone --quiet . "$scratch/checkout"
cp -r testdata/example "$scratch/example"
cd "$scratch"
# Unoptimised, and with the dependencies compiled once for both.
install() { cargo install --quiet --locked --debug --target-dir build "$@"; }

CARGO_TARGET_DIR="$scratch/packaged" cargo package --quiet --locked --workspace --no-verify \
    --manifest-path checkout/Cargo.toml
install --root from-git --git "file://$scratch/checkout" cargo-cover
rm -rf checkout

mkdir crates
patches=()
for archive in packaged/package/*.crate; do
    tar -xzf "$archive" -C crates
    directory=$(basename "$archive" .crate)
    name=${directory%-*}
    # The other members are in no registry yet.
    [ "$name" = cargo-cover ] || patches+=(--config "patch.crates-io.$name.path='$scratch/crates/$directory'")
done
cargo update --quiet --workspace --manifest-path crates/cargo-cover-*/Cargo.toml "${patches[@]}"
install --root from-package --path crates/cargo-cover-* "${patches[@]}"
rm -rf crates packaged build

# The second copy finds the build of the first, as after an upgrade, and must not use it.
for root in from-git from-package; do
    (
        export PATH="$scratch/$root/bin:$PATH"
        cd example
        cargo cover --strict --html --fail-under-lines 1 2>log || { cat log; exit 1; }
        grep -q Compiling log
        test -s target/cover/html/index.html
        covdata merge -i target/cover/data -o "$root.tar.zst"
        covdata report -i "$root.tar.zst" --fail-under-lines 1 | grep TOTAL
        # With an option that the prebuilt runtime lacks, the carried source is compiled.
        cargo cover --strict --quiet --fail-under-lines 1 --target "$(rustc --print host-tuple)" | grep TOTAL
    )
done
