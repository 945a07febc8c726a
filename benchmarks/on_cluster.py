"""Time fits on two Dask workers, beside Spark MLlib, and write docs/cluster.md's figures."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from clock import apart, duration, markdown
from speed import write
from tables import make_table

ROWS_PER_FILE, DEPTH = 1_000_000, 10


def table(seed, n_rows=ROWS_PER_FILE):
    X, y, _ = make_table("numeric", n_rows, 20, seed, telling=[17, 3, 8, 12, 0, 5])
    return pl.DataFrame({**{name: X[name].to_numpy() for name in X}, "y": y})


def write_files(folder, n_files):
    for number in range(n_files):
        table(number + 1).write_parquet(folder / f"{number:03}.parquet", row_group_size=200_000)


def accuracy(tree):
    held_out = table(0, 500_000)
    return float(np.mean(tree.predict(held_out) == held_out["y"].to_numpy()))


def watch_memory(processes, peaks, stop):
    while not stop.wait(0.05):
        peaks.append(max(process.memory_info().rss for process in processes))


def on_dask(files, **options):
    """Return a table's row for a fit on two workers of 2 GB, from their start to the tree."""
    import psutil
    from distributed import Client, LocalCluster

    import gaintree

    warnings.simplefilter("ignore", gaintree.Notice)
    started, peaks, stop = time.perf_counter(), [], threading.Event()
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": "2GB"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        client = Client(cluster)
        pids = client.run(os.getpid)
        workers = [psutil.Process(pid) for pid in pids.values()]
        threading.Thread(target=watch_memory, args=(workers, peaks, stop), daemon=True).start()
        tree = gaintree.fit(files, "y", client=client, **options)
        seconds = time.perf_counter() - started
        stop.set()
        assert client.run(os.getpid) == pids, "a worker was restarted"
        client.close()
    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    memory = f"{max(peaks) / 1e9:.2f} GB a worker, {own / 1e9:.2f} GB client and scheduler"
    return seconds, tree.n_leaves, accuracy(tree), memory


def in_memory(files, **options):
    import gaintree

    started = time.perf_counter()
    tree = gaintree.fit(pl.read_parquet(files), "y", **options)
    return time.perf_counter() - started, tree.n_leaves, accuracy(tree), ""


def on_spark(files, max_bins):
    """Time Spark from its start to the tree, with the same cores and twice the workers' memory."""
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession

    with tempfile.TemporaryDirectory() as folder:
        table(0, 500_000).write_parquet(held_out := f"{folder}/held-out.parquet")
        started = time.perf_counter()
        settings = {
            "spark.driver.memory": "8g",
            "spark.driver.host": "127.0.0.1",
            "spark.local.dir": folder,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
        }
        spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        rows = spark.read.parquet(*map(str, sorted(Path(files).parent.glob(Path(files).name))))
        vectors = VectorAssembler(inputCols=rows.columns[:-1], outputCol="features")
        learner = DecisionTreeClassifier(
            labelCol="y",
            impurity="entropy",
            maxDepth=DEPTH,
            maxBins=max_bins,
            minInstancesPerNode=2,
        )
        tree = learner.fit(vectors.transform(rows))
        seconds = time.perf_counter() - started
        scored = tree.transform(vectors.transform(spark.read.parquet(held_out)))
        right = scored.where("prediction = y").count() / scored.count()
        n_leaves = (tree.numNodes + 1) // 2
        spark.stop()
    return seconds, n_leaves, right, ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", help="where to put 8 GB of files for a while")
    with tempfile.TemporaryDirectory(dir=parser.parse_args().folder) as folder:
        apart(partial(write_files, Path(folder), 50), None)
        first, ten, fifty = (f"{folder}/{digits}.parquet" for digits in ("000", "00?", "*"))
        warm_up = [sys.executable, "-m", "gaintree", "fit", first, "--cluster", "local"]
        subprocess.run(warm_up, check=True, capture_output=True)  # compiles the kernels
        runs = {
            f"10M, depth {DEPTH}: gaintree": partial(on_dask, ten, max_depth=DEPTH),
            f"10M, depth {DEPTH}: Spark, 32 bins (its default)": partial(on_spark, ten, 32),
            f"10M, depth {DEPTH}: gaintree in memory": partial(in_memory, ten, max_depth=DEPTH),
            "10M: gaintree": partial(on_dask, ten),
            "10M: gaintree in memory": partial(in_memory, ten),
            "50M: gaintree": partial(on_dask, fifty),
        }
        rows = []
        for label, run in runs.items():
            seconds, n_leaves, right, memory = apart(run, None)
            rows.append([label, duration(seconds), f"{n_leaves:,}", f"{right:.2%}", memory])
            print(*rows[-1], sep="  ", flush=True)
    header = ["Rows and learner", "Time", "Leaves", "Held-out accuracy", "Peak memory"]
    write("cluster", markdown(header, rows), "cluster.md")


if __name__ == "__main__":
    main()
