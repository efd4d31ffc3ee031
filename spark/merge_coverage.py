"""Merges coverage bundles on Apache Spark, with `covdata merge` as the combiner.

    spark-submit merge_coverage.py --output all.tar.zst 's3a://bucket/cover/*.tar.zst'
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pyspark import SparkConf, SparkContext


def merge(covdata: str, bundles: Iterable[bytes], flags: Sequence[str] = ()) -> Iterator[bytes]:
    """Yields the merge of `bundles` as one compressed bundle, unless there are none."""
    with tempfile.TemporaryDirectory() as scratch:
        inputs, output = Path(scratch, "in"), Path(scratch, "out.tar.zst")
        inputs.mkdir()
        # A file each, so that plain and compressed bundles mix and a cut one is noticed.
        sizes = [(inputs / f"{index}.tar").write_bytes(data) for index, data in enumerate(bundles)]
        if sizes:
            subprocess.run([covdata, "merge", "-i", inputs, "-o", output, *flags], check=True)
            yield output.read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description="Merge coverage bundles on Spark.")
    parser.add_argument("inputs", nargs="+", help="bundles, or globs of them, in any storage")
    parser.add_argument("--output", required=True, help="as for `covdata merge -o`, on the driver")
    parser.add_argument("--covdata", default="covdata", help="the command, on every machine")
    parser.add_argument("--partitions", type=int, help="about how many tasks read the bundles")
    args, flags = parser.parse_known_args()
    covdata: str = args.covdata

    # By default Spark packs megabytes of small files into one task, whatever is asked for.
    conf = SparkConf().setIfMissing("spark.files.openCostInBytes", "0")
    with SparkContext(appName="merge coverage", conf=conf) as spark:
        files = spark.binaryFiles(",".join(args.inputs), args.partitions)
        sums = files.values().mapPartitions(lambda bundles: merge(covdata, bundles, flags))
        total = sums.treeReduce(lambda left, right: next(merge(covdata, [left, right])))
    last = [covdata, "merge", "-i", "-", "-o", args.output]
    sys.exit(subprocess.run(last, input=total).returncode)


if __name__ == "__main__":
    main()
