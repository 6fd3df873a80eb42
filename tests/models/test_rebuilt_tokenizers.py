"""A tokenizer gives the ids of its tokenizer.json, and only what that changes is made again."""

import json
import shutil
import subprocess
import sys

import pytest
from tokenizers import Tokenizer, normalizers, pre_tokenizers

from glottoscope.models import tokenizer_files
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.files import find_file
from glottoscope.models.loading import load_tokenizer
from glottoscope.models.rebuilt_tokenizers import difference
from tests.models.tiny import GPT2, SMOLLM2
from tests.studies import write_csv, write_study
from tests.workspace.counting import counting, make

FLAN_T5 = Checkpoint("google/flan-t5-small")
TEXTS = ["Add these:\n\n12", "किताब १२३", " It's 3.50 ", "猫在睡觉", "<s>Hi", ""]


def saved_as(tiny_model, folder, tokenizer_class, **parts):
    """Saves a tiny GPT-2 whose tokenizer names this class, and whose tokenizer.json has these parts."""
    shutil.copytree(tiny_model("gpt2").location, folder)
    backend = Tokenizer.from_file(str(folder / "tokenizer.json"))
    for name, part in parts.items():
        setattr(backend, name, part)
    backend.save(str(folder / "tokenizer.json"))
    settings = json.loads((folder / "tokenizer_config.json").read_text()) | {"tokenizer_class": tokenizer_class}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return Checkpoint(str(folder))


def check(source, expected):
    ours, saved = load_tokenizer(source), Tokenizer.from_file(str(find_file(source.files, "tokenizer.json")))
    assert ours(TEXTS)["input_ids"] == [saved.encode(text).ids for text in TEXTS]
    assert difference(ours, load_tokenizer(source, as_rebuilt=True)) == expected
    return ours


@pytest.mark.parametrize(
    ("source", "expected"), [(SMOLLM2, "texts"), (GPT2, None), (FLAN_T5, "prompts")], ids=["smollm2", "gpt2", "t5"]
)
def test_real_tokenizers_give_their_files_ids(source, expected):
    check(source, expected)


@pytest.mark.parametrize(
    ("tokenizer_class", "parts", "expected"),
    [
        ("GPT2Tokenizer", {}, None),
        ("GPT2Tokenizer", {"normalizer": normalizers.NFKC()}, "texts"),
        ("GPT2Tokenizer", {"pre_tokenizer": pre_tokenizers.ByteLevel(add_prefix_space=True)}, "texts"),
        ("GPT2Tokenizer", {"normalizer": normalizers.Strip()}, "prompts"),
        ("RobertaTokenizer", {}, "texts"),
    ],
)
def test_whatever_class_is_named_the_file_decides(tiny_model, tmp_path, tokenizer_class, parts, expected):
    ours = check(saved_as(tiny_model, tmp_path / "m", tokenizer_class, **parts), expected)
    assert ours.decode(ours.encode("a 猫", add_special_tokens=False)).strip() == "a 猫"


def test_only_what_gets_other_ids_is_made_again(tiny_model, tmp_path, monkeypatch):
    parts = {"same": {}, "texts": {"normalizer": normalizers.Replace("7", "8")}}
    for name, own in parts.items():
        saved_as(tiny_model, tmp_path / name, "GPT2Tokenizer", **own)
    write_csv(tmp_path / "q.csv", ("id", "language", "prompt"), [(n, "en", f"What is {n}?") for n in (5, 6, 7)])
    study = {"data": {"words": "starter", "questions": "q.csv"}, "languages": ["en", "es"], "limit": 3}
    write_study(tmp_path, models=[{"name": name, "hub": f"./{name}"} for name in parts], max_new_tokens=2, **study)
    steps = ("embeddings", "generations")
    with monkeypatch.context() as patch:
        patch.setattr(tokenizer_files, "follow_tokenizer_json", lambda *_: None)
        assert len(make(tmp_path, steps)) == 4
    for path in tmp_path.glob("results/pins/*.tokenization.json"):
        path.unlink()

    def n_replies():
        return sum(path.read_text().count('"reply"') for path in tmp_path.glob("results/**/*.jsonl"))

    before = n_replies()
    with counting() as count:
        assert make(tmp_path, steps) == [("texts", step) for step in steps]
    assert (count.loads, n_replies() - before) == (2, 1)

    code = (
        "import sys, pathlib; from glottoscope.planning.opening import open_project;"
        "from glottoscope.planning.analyses import STEPS;"
        "project = open_project(pathlib.Path('study.yaml'), pathlib.Path('results'));"
        f"assert not any(project.partitions(m).staleness(STEPS[s]) for s in {steps} for m in project.study.models);"
        "assert not {'torch', 'transformers', 'tokenizers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
