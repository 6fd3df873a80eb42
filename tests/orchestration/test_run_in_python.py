"""`glottoscope.run`, as a training script or a notebook calls it."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import glottoscope
from tests.answers.mock_server import MockServer
from tests.studies import cli, published, wait_until, write_answers, write_study

SCRIPT = """
import asyncio, contextlib, io, logging, os, signal, sys
from pathlib import Path

import glottoscope

print("began")  # there is no main guard, so a second import of this script would say it again


def state():
    handlers = [signal.getsignal(number) for number in signal.valid_signals() if number < 32]
    return dict(os.environ), handlers, list(logging.root.handlers), logging.root.level, os.getcwd(), list(sys.path)


async def cell():
    before = state()
    models = [{"name": "a", "answers": [Path("answers.csv")]}, {"name": "b", "answers": ["absent.csv"]}]
    data = {"questions": "starter", "wals": "starter"}
    try:
        with contextlib.redirect_stdout(io.StringIO()) as shown, contextlib.redirect_stderr(shown):
            glottoscope.run({"models": models, "data": data, "languages": ["en", "de"]}, Path("out"))
    except glottoscope.GlottoscopeError as error:
        print(error)
    assert state() == before
    assert "Building and testing" in shown.getvalue() and "report.html" in shown.getvalue()


asyncio.run(cell())
assert not {"torch", "dagster", "dbt", "assets", "orchestration"} & sys.modules.keys()
import assets, orchestration

assert assets.WHOSE == orchestration.WHOSE == "the user's"
"""


def with_path(folder):
    return {"PYTHONPATH": os.pathsep.join([str(folder), str(Path(glottoscope.__file__).parents[1])])}


@pytest.mark.whole_run
def test_a_dict_runs_from_a_script_that_has_modules_named_like_ours(tmp_path):
    write_answers(tmp_path / "answers.csv")
    (tmp_path / "train.py").write_text(SCRIPT)
    for name in ("assets", "orchestration"):
        (tmp_path / f"{name}.py").write_text('WHOSE = "the user\'s"')
    variables = os.environ | with_path(tmp_path)
    result = subprocess.run([sys.executable, "train.py"], cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    began, error = result.stdout.splitlines()
    assert began == "began" and error.startswith("b: ") and "absent.csv, which does not exist" in error
    assert published(tmp_path / "out") == {"a"}


def test_a_path_runs_as_the_command_does(study, capsys, monkeypatch):
    monkeypatch.chdir(study)
    glottoscope.run("study.yaml")
    said = capsys.readouterr()
    assert "Nothing to recompute." in said.err and "imported" in said.out


def test_the_command_is_not_shadowed_by_an_assets_module_on_the_path(study):
    (study / "assets.py").write_text("raise SystemExit('the user has an assets module too')")
    (study / "results" / "report.html").unlink()
    cli("run", "study.yaml", cwd=study, env=with_path(study))
    assert (study / "results" / "report.html").exists()


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"models": [{"name": "a", "answers": "a.csv"}], "langauges": ["no"]}, "^study: unknown key `langauges`"),
        ({"models": {1, 2}}, "can hold only text"),
        ("absent.yaml", "absent.yaml"),
    ],
)
def test_a_mistake_is_raised_and_nothing_is_written(tmp_path, monkeypatch, study, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(glottoscope.GlottoscopeError, match=message):
        glottoscope.run(study)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.whole_run
def test_an_interrupt_reaches_the_caller_and_stops_the_run(tmp_path):
    with MockServer(lambda _: server.hang()) as server:
        models = [{"name": "served", "endpoint": {"url": server.url, "model": "mock"}}]
        write_study(tmp_path, models=models, data={"questions": "starter"})
        # A suite that runs in the background ignores interrupts, and so would its children.
        listen = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
        command = [sys.executable, "-c", f"{listen}; import glottoscope; glottoscope.run('study.yaml')"]
        with psutil.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as caller:
            wait_until(lambda: server.requests)
            (child,) = caller.children()
            caller.send_signal(signal.SIGINT)
            said = caller.communicate(timeout=60)[1]
    assert (said.splitlines()[-1], child.is_running()) == ("KeyboardInterrupt", False)
