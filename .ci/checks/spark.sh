#!/usr/bin/env bash
# Runs the Spark job on two executor processes, fails one of its tasks after the work is done, and
# compares the result with a merge on one machine.
set -euo pipefail

tools="${COVER_CI_TOOLS:-$HOME/.cache/cargo-cover-ci}/spark"
export PATH="$tools/bin:$PATH"
if ! command -v java >/dev/null; then
    apt-get update -qq
    apt-get install -y -qq default-jre-headless
fi
if [ ! -x "$tools/bin/spark-submit" ]; then
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet 'pyspark~=4.0.0'
fi
cargo build --quiet --bin covdata

export COVDATA="${CARGO_TARGET_DIR:-$PWD/target}/debug/covdata"
WORK="$(mktemp -d)"
export WORK
trap 'rm -rf "$WORK"' EXIT
fail() {
    tail -n 50 "$WORK/log" "$WORK/callers" >&2
    echo "error: $1" >&2
    exit 1
}

# Twelve bundles of distinct runs of two programs, every other one compressed.
mkdir "$WORK/bundles"
for index in $(seq 12); do
    mkdir -p "$WORK/runs/$index"
    cp testdata/go/twoprog/a/covmeta.* "$WORK/runs/$index"
    for file in testdata/go/twoprog/?/covcounters.*; do
        name="$(basename "$file")"
        cp "$file" "$WORK/runs/$index/${name%??}$((10 + index))"
    done
    if ((index % 2)); then
        tar -cf "$WORK/bundles/$index.tar" -C "$WORK/runs" "$index"
    else
        "$COVDATA" merge -i "$WORK/runs/$index" -o "$WORK/bundles/$index.tar.zst"
    fi
done

cat >"$WORK/flaky" <<'SCRIPT'
#!/bin/sh
"$COVDATA" "$@" || exit
pwd >>"$WORK/callers"
# Each executor has a directory of its own. Wait for the second, or the first might do everything.
for _ in $(seq 300); do
    [ "$(sort -u "$WORK/callers" | wc -l)" -ge 2 ] && break
    sleep 0.2
done
! mkdir "$WORK/failed" 2>/dev/null
SCRIPT
chmod +x "$WORK/flaky"

SPARK_HOME="$(python -c 'import pyspark; print(pyspark.__path__[0])')"
export SPARK_HOME SPARK_LOCAL_IP=127.0.0.1 SPARK_SCALA_VERSION=2.13
spark-submit --master 'local-cluster[2,1,1024]' \
    --conf spark.ui.enabled=false --conf spark.driver.host=127.0.0.1 \
    --conf spark.scheduler.minRegisteredResourcesRatio=1 \
    spark/merge_coverage.py --covdata "$WORK/flaky" --partitions 6 --output "$WORK/spark.tar" \
    "$WORK/bundles/*" 2>"$WORK/log" || fail "the job failed"

"$COVDATA" merge -i "$WORK/runs" -o "$WORK/local.tar"
cmp "$WORK/spark.tar" "$WORK/local.tar"
grep -q 'Lost task' "$WORK/log" || fail "no task was retried"
[ "$(grep -v -x -F "$PWD" "$WORK/callers" | sort -u | wc -l)" -ge 2 ] || fail "one executor did everything"
[ "$(wc -l <"$WORK/callers")" -ge 8 ] || fail "there was no tree to reduce"
echo "Spark's merge equals the local one"
