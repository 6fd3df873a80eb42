"""Results are found by what they were made from, and stay until they are pruned."""

import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from glottoscope.planning.analyses import STEPS
from glottoscope.planning.forcing import end_forcing, left_to_force
from glottoscope.planning.plan import Plan
from glottoscope.workspace.layout import Workspace
from orchestration.cli import main
from orchestration.commands import running_command, using_workspace
from tests.answers.mock_server import MockServer, completion, passing_judge
from tests.studies import add_model, edit_study, write_answers, write_csv, write_study
from tests.workspace.counting import Count, counting, make, partitions_in, project_in, rows

DATA = dict.fromkeys(("sentences", "pos", "questions"), "starter")
LIMIT = {"pos": 6, "questions": 4}
COSTLY = ("embeddings", "probe_results", "generations")


@pytest.fixture
def folder(tmp_path, tiny_model):
    write_answers(tmp_path / "answers.csv")
    models = [{"name": "m", "hub": tiny_model("llama").location}, {"name": "imported", "answers": "answers.csv"}]
    write_study(
        tmp_path, models=models, data=DATA, languages=["en", "es"], limit=LIMIT | {"sentences": 4}, max_new_tokens=2
    )
    make(tmp_path, COSTLY)
    return tmp_path


def current(folder):
    paths = (folder / "results" / "parquet").glob("*/model=*/data.parquet")
    return {(path.parent.parent.name, path.parent.name): path.read_bytes() for path in paths}


def bytes_on_disk(folder):
    return sum({path.stat().st_ino: path.stat().st_size for path in folder.rglob("*.parquet")}.values())


def command(folder, *arguments, typed=None):
    return CliRunner().invoke(
        main, [arguments[0], str(folder / "study.yaml"), "--workspace", str(folder / "results"), *arguments[1:]], typed
    )


def rename(folder, **names):
    edit_study(folder, lambda study: [own.update(name=names.get(own["name"], own["name"])) for own in study["models"]])


def test_going_back_to_an_earlier_setting_computes_nothing(folder):
    make(folder)
    first, text = current(folder), (folder / "study.yaml").read_text()
    edit_study(folder, lambda study: study.update(dtype="bfloat16", max_new_tokens=1, limit=5))
    make(folder)
    assert not set(first.values()) & set(current(folder).values())

    (folder / "study.yaml").write_text(text)
    size = bytes_on_disk(folder / "results" / "superseded") + sum(map(len, current(folder).values()))
    assert "Tokens: about 0 read and at most 0 written" in command(folder, "run", "--dry-run").output
    with counting() as count:
        make(folder)
    assert (count, current(folder)) == (Count(), first)
    assert bytes_on_disk(folder / "results" / "superseded") + sum(map(len, first.values())) == size


def test_a_new_name_computes_nothing_takes_no_space_and_survives_pruning(folder):
    first, size = current(folder), bytes_on_disk(folder)
    rename(folder, m="new", imported="kept")
    assert "Nothing to prune" in command(folder, "prune", "--yes").output, "the next run wants all of it"
    with counting() as count:
        make(folder, COSTLY)
    assert (count, bytes_on_disk(folder)) == (Count(), size)
    assert "shared" in command(folder, "prune", "--yes").output
    assert sorted(current(folder).values()) == sorted(first.values())

    edit_study(folder, lambda study: study.update(limit={"sentences": 2, "questions": 2}))
    with counting() as count:
        make(folder, ["embeddings", "generations"])
    assert count == Count()


def test_the_same_weights_with_another_prompt_share_all_but_their_answers(folder, tiny_model, tmp_path_factory):
    elsewhere = shutil.copytree(tiny_model("llama").location, tmp_path_factory.mktemp("copy") / "weights")
    add_model(folder, name="told", hub=str(elsewhere), template="In {language}: {prompt}", tags={"step": 1})
    with counting() as count:
        make(folder, ["embeddings", "probe_results"])
    assert count == Count()
    assert rows(folder, "embeddings", "told")["vector"].map(list).equals(rows(folder, "embeddings")["vector"].map(list))
    make(folder, ["generations"])
    plain, told = rows(folder, "generations"), rows(folder, "generations", "told")
    names = plain["language"].map({"en": "English", "es": "Spanish"})
    assert list(told["prompt"]) == list("In " + names + ": " + plain["prompt"])


def test_prune_lists_sizes_asks_and_deletes_only_what_is_spare(folder):
    [full] = (content for (asset, _), content in current(folder).items() if asset == "embeddings")
    edit_study(folder, lambda study: study.update(limit=LIMIT | {"sentences": 2}, models=study["models"][:1]))
    make(folder, COSTLY)
    kept, size = {key: own for key, own in current(folder).items() if key[1] == "model=m"}, bytes_on_disk(folder)

    declined = command(folder, "prune", typed="n\n")
    assert "superseded embeddings of a folder" in declined.output and "24 rows" in declined.output
    assert "generations of imported, which is not in the study" in declined.output and " MB" in declined.output
    with running_command(Workspace.at(folder / "results")):
        assert "A run is at work" in command(folder, "prune", "--yes").output
    edit_study(folder, lambda study: study.update(limit=LIMIT | {"sentences": 9}))
    assert "superseded" not in command(folder, "prune", typed="n\n").output, "the next run takes rows from it"
    edit_study(folder, lambda study: study.update(limit=LIMIT | {"sentences": 2}))
    assert bytes_on_disk(folder) == size

    assert command(folder, "prune", typed="y\n").exit_code == 0
    assert current(folder) == kept and bytes_on_disk(folder) < size - len(full)
    assert "Nothing to prune" in command(folder, "prune").output


def test_a_mistyped_model_costs_nothing_in_a_prune(folder):
    edit_study(folder, lambda study: study.update(limit=LIMIT | {"sentences": 2}))
    make(folder, COSTLY)
    size = bytes_on_disk(folder)
    edit_study(folder, lambda study: study["models"][0].update(hub="./mistyped", name="new"))
    assert "Nothing is pruned until" in command(folder, "prune", "--yes").output
    assert bytes_on_disk(folder) == size


@pytest.mark.parametrize(("revision", "n_rounds"), [({}, 3), ({"revision": "v1"}, 1)])
def test_a_server_is_known_by_its_name_unless_it_has_a_revision(tmp_path, revision, n_rounds):
    with MockServer() as server:
        entry = {"endpoint": {"url": server.url, "model": "mock"}} | revision
        models = [{"name": "a"} | entry, {"name": "b"} | entry]
        write_study(tmp_path, models=models, data={"questions": "starter"}, languages=["en"], limit=2)
        make(tmp_path, COSTLY)
        rename(tmp_path, a="c")
        make(tmp_path, COSTLY)
        assert len(server.requests) == 2 * n_rounds

        server.requests.clear()
        edit_study(tmp_path, lambda study: study.update(limit=3))
        assert f"at most {256 if revision else 512} written" in command(tmp_path, "run", "--dry-run").output
        make(tmp_path, COSTLY)
        assert len(server.requests) == (1 if revision else 2)

        edit_study(tmp_path, lambda study: study["models"][0].update(revision="v2"))
        assert make(tmp_path, COSTLY) == [("c", "generations")]
        assert len(server.requests) == (1 if revision else 2) + 3


def test_forced_answers_never_mix_with_earlier_ones_under_any_name_or_limit(tmp_path):
    def answers(name, forced=(), **settings):
        entry = {"name": name, "revision": "v1", "endpoint": {"url": server.url, "model": "mock"}}
        write_study(tmp_path, models=[entry], data={"questions": "starter"}, languages=["en"], **settings)
        make(tmp_path, COSTLY, forced)
        return list(rows(tmp_path, "generations", name)["response"])

    with MockServer(lambda _: completion("old")) as server:
        assert answers("z", limit=3) == ["old"] * 3
        server.respond = lambda _: completion("new")
        assert answers("a", ["a"], limit=2, max_reasoning_tokens=9) == ["new"] * 2
        assert answers("k", limit=3) == answers("z", limit=4)[:3] == ["new"] * 3
        assert len(server.requests) == 3 + 2 + 1 + 1


def test_an_interrupted_force_goes_on_after_its_finished_steps(folder):
    def left():
        return [step.name for step in left_to_force(partitions_in(folder), map(STEPS.get, COSTLY))]

    assert left() == left() == list(COSTLY)
    make(folder, ["generations"], ["m"], models=["m"])
    assert left() == ["embeddings", "probe_results"]
    end_forcing(partitions_in(folder))
    assert left() == left() == list(COSTLY)


def test_deleting_a_partition_asks_for_refused_prompts_again_though_a_twin_has_it(tmp_path):
    with MockServer(lambda _: completion("Fine", "stop" if server.requests[1:] else "content_filter")) as server:
        entry = {"revision": "v1", "endpoint": {"url": server.url, "model": "mock", "concurrency": 1}}
        write_study(tmp_path, models=[{"name": "a"} | entry], data={"questions": "starter"}, languages=["en"], limit=3)
        make(tmp_path, COSTLY)
        folder = tmp_path / "results" / "parquet" / "generations"
        (folder / "model=a").rename(folder / "model=twin")
        make(tmp_path, COSTLY)
    assert (len(rows(tmp_path, "generations", "a")), len(server.requests)) == (3, 4)


def test_a_judge_sits_one_exam_and_reads_each_response_once(tmp_path):
    for name, responses in {"a": ["Ja", "Nein"], "b": ["Ja", "Doch"]}.items():
        lines = [(f"q{at}", "de", "Stimmt das?", text) for at, text in enumerate(responses)]
        write_csv(tmp_path / f"{name}.csv", ("id", "language", "prompt", "response"), lines)
    with MockServer(passing_judge(lambda _: completion("Yes"))) as judge:
        models = [{"name": name, "answers": f"{name}.csv"} for name in "ab"]
        write_study(tmp_path, models=models, judge={"endpoint": {"url": judge.url, "model": "j"}})
        make(tmp_path)
    assert len(judge.requests) == 120 + 3
    assert list(rows(tmp_path, "verdicts", "b")["is_correct"]) == [True, True]


def test_new_scoring_code_or_a_new_identifier_makes_only_cheap_steps_stale(folder, pytestconfig, tmp_path_factory):
    make(folder)
    assert Plan(project_in(folder)).work == {}
    source = tmp_path_factory.mktemp("upgraded")
    shutil.copytree(pytestconfig.rootpath / "glottoscope", source / "glottoscope")
    script = (
        "from glottoscope.planning.opening import open_project; from glottoscope.planning.plan import Plan\n"
        f"for step, why in Plan(open_project(r'{folder}/study.yaml', r'{folder}/results')).work['m'].items():\n"
        "    print(step.name, why)"
    )

    def stale():
        return subprocess.check_output([sys.executable, "-c", script], cwd=source, text=True).splitlines()

    for name in ("answers/grading/inflection.py", "similarity/comparison.py", "report/page.py", "models/states.py"):
        with (source / "glottoscope" / name).open("a") as file:
            file.write("\nCHANGED = True\n")
    assert stale() == ["pair_similarities code changed", "verdicts code changed"]
    (source / "pycld2-99.dist-info").mkdir()
    (source / "pycld2-99.dist-info" / "METADATA").write_text("Name: pycld2\nVersion: 99\n")
    assert stale()[1] == "response_languages pycld2 changed"


def test_a_second_study_is_refused_while_the_first_is_at_work(folder):
    workspace, before = Workspace.at(folder / "results"), current(folder)
    with using_workspace(workspace, folder / "other.yaml"), using_workspace(workspace, folder / "other.yaml"):
        for arguments in (["run"], ["ui"], ["dbt", "--", "build"]):
            refused = command(folder, *arguments)
            assert refused.exit_code == 1 and f"in use by another study, {folder / 'other.yaml'}" in refused.output
    with using_workspace(workspace, folder / "study.yaml"):
        assert current(folder) == before
