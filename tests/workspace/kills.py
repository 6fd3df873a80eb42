"""`python -m tests.workspace.kills [N] [SEED]`: N random kills must change no table. It is too slow for `make test`.

Each round starts from a workspace of format 1 whose study has gained languages. The run is killed with SIGKILL at a
random one of its file operations, or a moment later, and started again until it ends.
"""

import os
import random
import shutil
import signal
import sys
import tempfile
import threading
from collections import Counter
from multiprocessing import get_context
from pathlib import Path

from tests.answers.mock_server import MockServer, completion, passing_judge
from tests.studies import edit_study, query
from tests.workspace.released import FORMAT_1, replying, run_released, write_old_study

PRELOADED = [
    "orchestration.cli.runner",
    "glottoscope.generation.local.generator",
    "transformers.models.llama.modeling_llama",
    "openai",
]
OPERATIONS = ("open", "os.rename", "os.link", "os.remove")
CONCURRENCY = 4
KILLS_IN_A_BUILD = 7  # which always starts anew, and would otherwise take most of them


def run(folder, n_operations, delay):
    """In a process of its own. It writes down the stage that it is killed in."""
    from orchestration.cli import main

    os.chdir(folder)
    os.dup2(log := os.open("run.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), 1)
    os.dup2(log, 2)
    left = [n_operations]

    def die():
        busy = sorted(name.partition("-")[0] for name in os.listdir("results/tmp"))  # noqa: PTH208
        stage = [*busy, "between steps"][0]
        os.write(os.open("stage.txt", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), stage.encode())
        os.kill(os.getpid(), signal.SIGKILL)

    def on_event(event, arguments):
        path = str(arguments[0]) if event in OPERATIONS else ""
        is_write = event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if not is_write or "/results/" not in path or any(own in path for own in ("/locks/", "/dagster/", "/models/")):
            return
        # Replies are many, and a build has few operations of its own for its length.
        is_build = "building" in path or "dbt.log" in path or "/warehouse" in path
        was_alive, left[0] = left[0] > 0, left[0] - (0.1 if "/journals/" in path else 8 if is_build else 1)
        if was_alive and left[0] <= 0:
            timer = threading.Timer(delay * (200 if "dbt.log" in path else 1), die)
            timer.daemon = True
            timer.start() if delay else die()

    if n_operations:
        sys.addaudithook(on_event)
    main(["run", "study.yaml"])


def tables(workspace):
    names = {name for (name,) in query(workspace, "show tables")} - {"build", "provenance"}
    queries = {name: f"from {name} order by all" for name in names}
    queries["provenance"] = "select model, asset, fingerprint, n_rows, left_out from provenance order by all"
    return {name: repr(query(workspace, sql)) for name, sql in queries.items()}


def main(n_kills=100, seed=0):
    draw, stages, context = random.Random(seed), Counter(), get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)

    def attempt(folder, *killing):
        process = context.Process(target=run, args=(folder, *killing))
        process.start()
        process.join()
        assert process.exitcode in (0, -signal.SIGKILL), (folder / "run.log").read_text()[-3000:]
        return process.exitcode == 0

    with (
        tempfile.TemporaryDirectory() as name,
        MockServer(replying(lambda request: f"Answer to {request.prompt}")) as server,
        MockServer(passing_judge(lambda _: completion("Yes"))) as judge,
    ):
        old = Path(name) / "old"
        write_old_study(old, server, judge)
        run_released(FORMAT_1, old)
        edit_study(old, lambda study: study.update(languages=["en", "es", "zh", "fr", "ru"]))

        def start(label):
            server.requests.clear()
            return shutil.copytree(old, old.with_name(label))

        attempt(undisturbed := start("undisturbed"), 0, 0)
        expected, n_requests = tables(undisturbed / "results"), len(server.requests)
        while stages.total() < n_kills:
            folder, of_round = start(f"after {stages.total()}"), Counter()
            while stages.total() + of_round.total() < n_kills and of_round["warehouse"] < KILLS_IN_A_BUILD:
                if attempt(
                    folder,
                    draw.randint(1, 45 if of_round["warehouse"] else 32),
                    draw.choice([0, draw.uniform(0, 0.05)]),
                ):
                    break
                of_round[(folder / "stage.txt").read_text()] += 1
            else:
                attempt(folder, 0, 0)
            found, stages = tables(folder / "results"), stages + of_round
            assert found == expected, [name for name in expected if found.get(name) != expected[name]]
            # The first replies that are cut off are asked again with more room, and a new run has to learn that anew.
            extra = len(server.requests) - n_requests
            assert extra <= 2 * CONCURRENCY * of_round["generations"], extra
            print(f"{of_round.total()} kills: all {len(found)} tables are the same; {extra} more requests", flush=True)
    print(f"{stages.total()} kills, in: {dict(stages.most_common())}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
