# Installs what a check needs, unless it is there. Sourced by the scripts in .ci/checks.

tools="${COVER_CI_TOOLS:-$HOME/.cache/cargo-cover-ci}"

# debian PROGRAM PACKAGE...
debian() {
    command -v "$1" >/dev/null || { apt-get update -qq && apt-get install -y -qq "${@:2}"; }
}

# conda NAME PACKAGE... installs into $tools/NAME.
conda() {
    local prefix="$tools/$1"
    if [ "$(cat "$prefix/installed" 2>/dev/null)" != "${*:2}" ]; then
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "${@:2}"
        echo "${*:2}" >"$prefix/installed"
    fi
}
