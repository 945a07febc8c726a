"""Workers that die, schedulers that are not there, and Ctrl-C."""

import os
import signal
import socket
import subprocess
import sys
import time

import polars as pl
import psutil
import pytest
from click.testing import CliRunner
from distributed import Client

import gaintree
from gaintree import ClusterError, memory, progress
from gaintree.cli.main import main
from gaintree.cluster import workers
from tests.cluster.conftest import start_workers
from tests.cluster.parts import assert_same, loans, write_parts


def eventually(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def n_tasks(client):
    return client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


def test_killing_workers_changes_nothing(hand_over_at, tmp_path):
    frame, options = loans(5000), {"subtree_raising": False, "costs": {"bad": 2}}
    write_parts(frame, tmp_path, [1000, 2000, 3000, 4000])
    hand_over_at(800)
    moments, killed = {"Growing level 3", "Growing subtrees"}, []
    with start_workers() as cluster, Client(cluster, set_as_default=False) as client:

        def kill_the_fullest_worker(stage, _):
            if stage in moments:
                moments.remove(stage)
                held = client.has_what()
                worker = max(held, key=lambda address: len(held[address]))
                killed.append(client.run(os.getpid, workers=[worker])[worker])
                os.kill(killed[-1], signal.SIGKILL)

        with progress.watching(kill_the_fullest_worker):
            tree = gaintree.fit(tmp_path, client=client, **options)

    assert len(set(killed)) == 2
    assert_same(tree, gaintree.fit(frame, **options))


def test_an_interrupted_fit_leaves_nothing_on_the_cluster(client, hand_over_at, tmp_path):
    write_parts(loans(3000), tmp_path, [1000, 2000])
    hand_over_at(500)
    eventually(lambda: n_tasks(client) == 0)
    unrelated = client.submit(abs, -7)

    def interrupt(stage, _):
        if stage == "Growing level 2":
            assert n_tasks(client) > 1
            raise KeyboardInterrupt

    with progress.watching(interrupt), pytest.raises(KeyboardInterrupt) as kept_alive:
        gaintree.fit(tmp_path, client=client)

    eventually(lambda: n_tasks(client) == 1)
    assert kept_alive.tb is not None
    assert unrelated.result() == 7


def test_a_cluster_that_loses_every_worker_is_an_error(tmp_path, monkeypatch):
    write_parts(loans(300), tmp_path, [100])
    monkeypatch.setattr(workers, "SECONDS_TO_FIND_A_WORKER", 1)
    with start_workers() as cluster, Client(cluster, set_as_default=False) as client:

        def dismiss_the_workers(stage, _):
            if stage == "Coding":
                cluster.scale(0)
                eventually(lambda: not client.nthreads())

        with progress.watching(dismiss_the_workers), pytest.raises(ClusterError, match="no worker"):
            gaintree.fit(tmp_path, client=client)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_kept_column_may_hold_only_nulls_in_one_file(suffix, client, tmp_path):
    frame, out = loans(30).with_columns(note=pl.lit("x")), tmp_path / f"out.{suffix}"
    gaintree.fit(frame, "status").save(model := tmp_path / "tree.json")
    folder = write_parts(frame, tmp_path / "parts", [10, 20])
    for number, dtype in ((0, pl.Float64), (2, pl.Null)):
        blank = frame[:10].with_columns(note=pl.lit(None, dtype))
        blank.write_parquet(folder / f"part-{number}.parquet")
    arguments = model, folder, "--cluster", client.scheduler.address, "--keep", "note", "-o", out

    assert CliRunner().invoke(main, ["predict", *map(str, arguments)]).exit_code == 0

    assert (
        getattr(pl, f"read_{suffix}")(out)["note"].to_list()
        == [None] * 10 + ["x"] * 10 + [None] * 10
    )


def test_an_unreachable_scheduler_is_one_clear_error(tmp_path):
    write_parts(loans(20), tmp_path, [])
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        result = CliRunner().invoke(main, ["fit", str(tmp_path), "--cluster", address])
    assert result.exit_code == 1
    assert result.stderr.startswith(f"Error: Cannot reach a Dask scheduler at {address}")
    assert result.stderr.count("\n") == 1


def test_the_command_line_joins_a_running_scheduler(client, tmp_path):
    frame, model, out = (
        loans(400).with_row_index("loan_id"),
        tmp_path / "t.json",
        tmp_path / "o.csv",
    )
    folder = write_parts(frame, tmp_path / "parts", [0, 150], "csv")
    frame.write_csv(whole := tmp_path / "whole.csv")

    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)))

    there = folder, "--cluster", client.scheduler.address
    fitted = run("fit", *there, "-o", model)
    assert (fitted.exit_code, fitted.stdout) == (0, run("fit", whole).stdout)
    asked = "--keep", "loan_id", "--node", "--reasons"
    assert run("predict", model, *there, *asked, "-o", out).exit_code == 0
    assert out.read_text() == run("predict", model, whole, *asked).stdout
    assert "is an input" in run("predict", model, *there, "-o", folder / "part-1.csv").stderr


@pytest.mark.parametrize("stop", [None, signal.SIGINT, signal.SIGTERM])
def test_a_local_cluster_stays_on_loopback_and_leaves_nothing(stop, tmp_path):
    folder = write_parts(loans(300), tmp_path / "parts", [100])
    (scratch := tmp_path / "scratch").mkdir()
    # The command waits for a line while the workers hold the table.
    script = (
        "import signal; from gaintree.cli import main\n"
        "from gaintree.cluster.top_levels import TopLevels\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it\n"
        "grow = TopLevels.grow\n"
        "TopLevels.grow = lambda *given: (print('ready', flush=True), input(), grow(*given))\n"
        "main.run()"
    )
    command = subprocess.Popen(
        [sys.executable, "-c", script, "fit", folder, "--cluster", "local"],
        env=os.environ | {"TMPDIR": str(scratch)},
        text=True,
        start_new_session=True,
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
    )
    assert command.stdout.readline() == "ready\n"
    family = [psutil.Process(command.pid), *psutil.Process(command.pid).children(recursive=True)]
    assert {c.laddr.ip for each in family for c in each.net_connections()} == {"127.0.0.1"}
    assert list(scratch.iterdir())

    if stop:
        (os.killpg if stop == signal.SIGINT else os.kill)(command.pid, stop)
        command.wait(60)
    output, errors = command.communicate("\n")

    assert (command.returncode, errors) == ((130, "Interrupted.\n") if stop else (0, ""))
    assert stop or "C4.5 tree" in output
    eventually(lambda: all(not p.is_running() or p.status() == "zombie" for p in family))
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("suffix", ["parquet", "csv", None])
def test_a_table_too_large_for_memory_is_refused_beforehand(suffix, tmp_path, monkeypatch):
    source = pl.concat([loans(1000)] * 1000)
    if suffix:
        getattr(source, f"write_{suffix}")(source := tmp_path / f"large.{suffix}")
    monkeypatch.setattr("gaintree.files.source.BLOCK_CHARS", 1_000_000)
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "_room", lambda: 5e6)
    work = "Reading .*large" if suffix else "A tree of 1,000,000 rows"
    with pytest.raises(gaintree.DataError, match=f"{work}.* needs at least .*--cluster local"):
        gaintree.fit(source)
