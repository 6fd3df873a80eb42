import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from glottoscope.answers.workers import in_batches

# A worker says its process id for each row, and with "wait" goes on working.
PROGRAM = """
import os, sys, time
from glottoscope.answers.workers import in_batches

def work(rows):
    if "wait" in rows[0]:
        print(os.getpid(), flush=True)
        time.sleep(600)
    return [(row[0], os.getpid()) for row in rows]

rows = [(number, sys.argv[1], "é" * 50_000) for number in range(int(sys.argv[2]))]
found = in_batches("Working", work, rows, key=lambda row: -row[0])
assert [number for number, _ in found] == list(range(len(rows)))
print({pid == os.getpid() for _, pid in found}, "joblib" in sys.modules)
"""
needs_two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")


def start(folder, *arguments, before=""):
    variables = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    variables.pop("PYTHONSAFEPATH", None)
    command = [sys.executable, "-P", "-c", before + PROGRAM, *arguments]
    return psutil.Popen(command, cwd=folder, env=variables, stdout=subprocess.PIPE, text=True)


def test_batches_are_sorted_and_results_are_not():
    seen = []

    def work(rows):
        seen.append([number for number, _ in rows])
        return [2 * number for number, _ in rows]

    numbers = [5, 1, 4, 0, 3, 2]
    assert in_batches("", work, [(own, "x" * 60_000) for own in numbers], key=number_of) == [10, 2, 8, 0, 6, 4]
    assert len(seen) > 1 and [own for batch in seen for own in batch] == sorted(numbers)
    assert in_batches("", work, [], key=number_of) == []


def number_of(row):
    return row[0]


def test_a_small_input_starts_nothing(tmp_path):
    assert start(tmp_path, "go", "5").communicate()[0] == "{True} False\n"


def test_a_job_with_one_core_starts_nothing(tmp_path):
    one_core = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    assert start(tmp_path, "go", "30", before=one_core).communicate()[0] == "{True} True\n"


@needs_two_cores
def test_workers_take_a_large_input_and_import_nothing_from_the_users_folder(tmp_path):
    (tmp_path / "joblib.py").write_text("raise SystemExit(1)")
    assert start(tmp_path, "go", "30").communicate()[0] == "{False} True\n"


@needs_two_cores
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_no_process_outlives_the_run(tmp_path, how):
    with start(tmp_path, "wait", "30") as run:
        workers = {int(run.stdout.readline()) for _ in range(2)}
        children = run.children(recursive=True)
        assert workers <= {own.pid for own in children} and len(workers) == 2
        run.send_signal(how)
        # Each of them holds this pipe, so it ends only when all have.
        run.communicate(timeout=30)
