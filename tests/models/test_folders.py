"""A folder is known by the files that loading reads."""

import json
import re
import shutil
from pathlib import Path

import pytest
import transformers

from glottoscope.models.folders import small_files
from tests.studies import write_study
from tests.workspace.counting import partitions_in

UNREAD = ("eval_results.json", "trainer_state.json", "training_args.bin", "optimizer.bin", "notes.txt", "train.py")


@pytest.fixture
def folder(tiny_model, tmp_path):
    write_study(tmp_path, models=[{"name": "m", "hub": "m"}])
    return shutil.copytree(tiny_model("llama").location, tmp_path / "m")


def test_every_file_that_loading_reads_counts_and_no_other(folder):
    def revision():
        return partitions_in(folder.parent).inputs.identity["revision"]

    read, seen = sorted(folder.iterdir()), [revision()]
    for name in (*UNREAD, "pytorch_model.bin"):
        (folder / name).write_text("{}")
    assert revision() == seen[0]
    for path in read:
        content = path.read_bytes()
        path.write_bytes(content[:-1] + b"\1" if path.suffix == ".safetensors" else content + b" ")
        seen.append(revision())
    assert len(set(seen)) == len(read) + 1 == 7


def test_the_files_of_all_of_transformers_tokenizers_count(tmp_path):
    sources = (
        path.read_text(encoding="utf-8") for path in Path(transformers.__file__).parent.rglob("tokenization*.py")
    )
    tables = [found for text in sources for found in re.findall(r"(?is)vocab_files_names = \{(.*?)\}", text)]
    names = {name for table in tables for name in re.findall(r':\s*"([^"]+)"', table)}
    for name in names:
        (tmp_path / name).touch()
    assert {path.name for path in small_files(tmp_path)} == names and len(names) > 20


def test_a_models_own_code_counts_with_all_that_it_names(tmp_path):
    files = {
        "config.json": json.dumps({"auto_map": {"AutoModel": "modeling_own.Own"}, "task": "train"}),
        "modeling_own.py": "from .layers import Block\nfrom . import kernels, norms\nTABLE = 'table.csv'",
        **dict.fromkeys(("layers.py", "norms.py", "table.csv"), ""),
    }
    for name, text in (files | dict.fromkeys(UNREAD, "")).items():
        (tmp_path / name).write_text(text)
    assert {path.name for path in small_files(tmp_path)} == files.keys()
