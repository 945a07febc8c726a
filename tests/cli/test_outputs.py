"""Outputs that are streams, and commands that are stopped."""

import signal
import subprocess
import sys

import pytest

from tests.cli.test_commands import run

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs /dev and signals")


@posix_only
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
@pytest.mark.parametrize("mode", ["a", "w"])
def test_standard_output_by_name_keeps_what_is_around_it(model, tmp_path, name, mode):
    command = [sys.executable, "-m", "gaintree", "export", model, "--to", "dot", "-o", name]
    with (tmp_path / "log").open(mode) as log:
        print("first", file=log, flush=True)
        subprocess.run(command, stdout=log, check=True)
        print("last", file=log)
    exported = run("export", model, "--to", "dot").stdout
    assert (tmp_path / "log").read_text() == f"first\n{exported}last\n"


@posix_only
@pytest.mark.parametrize(("stop", "output"), [("SIGTERM", "out.csv"), ("SIGHUP", "out.parquet")])
def test_a_stopped_command_leaves_nothing(model, tmp_path, examples, stop, output):
    script = (
        "from gaintree import progress; from gaintree.cli import main\n"
        "progress.report = lambda *_: (print('ready', flush=True), input())\n"
        "main.run()"
    )
    arguments = ["predict", model, examples / "tennis.csv", "-o", tmp_path / output]
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script, *arguments], **pipes) as command:
        command.stdout.readline()
        assert list(tmp_path.glob(".gaintree-*"))
        command.send_signal(signal.Signals[stop])
        assert command.wait(60) == 130
    assert list(tmp_path.iterdir()) == [model]


@pytest.mark.parametrize(
    ("keep", "heading"), [("id,y", "id,y"), ("id，y", "id,y"), ("a,b", '"a,b"')]
)
def test_keep_takes_a_list_unless_a_column_has_that_name(model, keep, heading):
    days = 'id,y,"a,b",outlook,humidity,windy\n1,2,3,sunny,high,false\n'
    result = run("predict", model, "-", "--keep", keep, input=days)
    assert result.stdout.startswith(f"{heading},prediction,")
