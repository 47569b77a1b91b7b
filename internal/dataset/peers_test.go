package dataset_test

import (
	"testing"

	"github.com/inlay/inlay/internal/testenv"
)

const exchange = `
import datetime, subprocess, sys
import duckdb, polars as pl, pyarrow as pa, pyarrow.dataset as ds, pyarrow.parquet as pq
inlay, top = sys.argv[1:]
def run(*args): subprocess.run([inlay, *args], check=True, stdout=subprocess.DEVNULL)
def rows(t): return sorted(zip(*(t[c].to_pylist() for c in ("v", "k", "n"))))
keys = ["New York", "é", "c++", "a/b", "50%", "k=v", "..", "NULL", "null", "", None, "01", "1"]
table = pa.table({"k": keys, "n": [None if i % 3 == 0 else i % 2 for i in range(len(keys))], "v": range(len(keys))})
pq.write_table(table, f"{top}/in.parquet")

run("convert", f"{top}/in.parquet", f"{top}/ours", "--partition-by", "k,n")
assert rows(duckdb.sql(f"from read_parquet('{top}/ours/**/*.parquet', hive_types={{'n': 'bigint'}})").to_arrow_table()) == rows(table)
assert rows(pl.read_parquet(f"{top}/ours").to_arrow()) == rows(table)
assert rows(ds.dataset(f"{top}/ours", partitioning="hive").to_table()) == rows(table)

duckdb.sql(f"copy (from '{top}/in.parquet') to '{top}/duckdb' (format parquet, partition_by (k, n))")
pl.from_arrow(table).write_parquet(f"{top}/polars", partition_by=["k", "n"])
ds.write_dataset(table, f"{top}/pyarrow", format="parquet", partitioning=["k", "n"], partitioning_flavor="hive")
for name in "ours", "duckdb", "polars", "pyarrow":
    run("append", f"{top}/in.parquet", "--to", f"{top}/{name}")
    run("compact", f"{top}/{name}")
    run("convert", f"{top}/{name}", f"{top}/{name}.parquet")
    twice = sorted(rows(table) * 2, key=lambda row: row[0])
    assert rows(pq.read_table(f"{top}/{name}.parquet")) == twice, name
    assert rows(pl.read_parquet(f"{top}/{name}").to_arrow()) == twice, name
`

func TestPeersReadOurDatasetsAndWeTheirs(t *testing.T) {
	testenv.Python(t, exchange, testenv.Binary(t), t.TempDir())
}

// cluster converts 20 CSV files on two workers, one of which is killed once a task is done.
const cluster = `
import glob, json, os, signal, subprocess, sys, threading, time
import pyarrow.dataset as ds
engine, inlay, top = sys.argv[1:]
sys.path.insert(0, os.path.abspath("../../drivers"))
os.chdir(top)
for i in range(20):
    with open(f"{i:02}.csv", "w") as f:
        f.write("id,k,x\n" + "".join(f"{n},{n % 3},{n if i < 19 else 0.5}\n" for n in range(i * 500, i * 500 + 500)))
plan = json.loads(subprocess.check_output([inlay, "plan", "convert", "*.csv", "set", "--partition-by", "k", "--task-size", "1"]))
with open("slow", "w") as f:  # so that the kill comes midway
    f.write(f'#!/bin/sh\nsleep 0.1\nexec "{inlay}" "$@"\n')
os.chmod("slow", 0o755)
killed = []
def kill_midway(worker):
    def wait():
        while len(glob.glob("set/_inlay-done-*/*")) < 4: time.sleep(0.01)
        killed.append(worker())
        os.kill(killed[0], signal.SIGKILL)
    threading.Thread(target=wait, daemon=True).start()

if engine == "dask":
    import inlay_dask
    from distributed import Client, LocalCluster
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50) as c, Client(c) as client:
        pids = client.run(os.getpid)
        kill_midway(lambda: min(pids.values()))
        inlay_dask.run(client, plan, f"{top}/slow")
else:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, SPARK_WORKER_DIR=f"{top}/work", SPARK_SCALA_VERSION="2.13")
    import inlay_spark, pyspark
    os.environ["SPARK_HOME"] = os.path.dirname(pyspark.__file__)
    conf = pyspark.SparkConf().setMaster("local-cluster[2,1,1024]").set("spark.ui.enabled", "false").set("spark.driver.host", "127.0.0.1")
    with pyspark.SparkContext(appName="test", conf=conf) as context:
        # A task's parent is PySpark's daemon, and that one's parent is the executor.
        executor = context.parallelize([0], 1).map(lambda _: int(subprocess.check_output(["ps", "-o", "ppid=", "-p", str(os.getppid())]))).collect()[0]
        kill_midway(lambda: executor)
        inlay_spark.run(context, plan, f"{top}/slow")
table = ds.dataset("set", partitioning="hive").to_table()
assert killed and os.path.exists("set/_SUCCESS") and str(table["x"].type) == "double"
assert sorted(table["id"].to_pylist()) == list(range(10_000))
`

func TestClustersSurviveTheDeathOfAWorker(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts two clusters")
	}
	for _, engine := range []string{"dask", "spark"} {
		t.Run(engine, func(t *testing.T) { testenv.Python(t, cluster, engine, testenv.Binary(t), t.TempDir()) })
	}
}
