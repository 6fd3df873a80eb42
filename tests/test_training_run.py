"""docs/training.md, followed as it is written: a tiny model that knows English and German is taught Swahili."""

import math
import re
from pathlib import Path

import pytest
import torch
import transformers

from glottoscope import read_table
from tests.models.tiny import byte_tokenizer, tiny_config
from tests.studies import cli, query
from tests.workspace.checkpoints import write_texts

PAGE = (Path(__file__).parents[1] / "docs" / "training.md").read_text(encoding="utf-8")
CODES = {"en": "eng_Latn", "de": "deu_Latn", "sw": "swh_Latn"}


def block(kind, at=0):
    return re.findall(rf"```{kind}\n(.*?)```", PAGE, re.S)[at]


def trainer_for(network, tokenizer, lines, folder, **settings):
    ids = torch.tensor(tokenizer(" ".join(lines), add_special_tokens=False)["input_ids"])
    pieces = torch.nn.functional.pad(ids.unfold(0, 95, 95), (1, 0), value=tokenizer.bos_token_id)
    plain = {"per_device_train_batch_size": 8, "report_to": [], "use_cpu": True, "disable_tqdm": True}
    arguments = transformers.TrainingArguments(folder, lr_scheduler_type="constant", **plain, **settings)
    examples = [{"input_ids": own, "labels": own} for own in pieces]
    return transformers.Trainer(network, arguments, transformers.default_data_collator, examples, None, tokenizer)


@pytest.mark.whole_run
def test_every_step_is_kept_and_the_forgetting_is_found(corpora, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GLOTTOSCOPE_DATA", str(corpora))
    files = {code: next(corpora.glob(f"flores200/**/{name}.devtest")) for code, name in CODES.items()}
    lines = {code: path.read_text(encoding="utf-8").splitlines() for code, path in files.items()}
    write_texts(tmp_path, en=lines["en"][:40], de=lines["de"][40:70], sw=lines["sw"][70:120])
    Path("study.yaml").write_text(block("yaml"))

    torch.manual_seed(0)
    config, tokenizer = tiny_config("llama"), byte_tokenizer("llama")
    config.initializer_range = 0.02
    network, known = transformers.AutoModelForCausalLM.from_config(config), lines["en"][120:] + lines["de"][120:]
    trainer_for(network, tokenizer, known, "first", max_steps=150, learning_rate=5e-3, save_strategy="no").train()
    settings = {"max_steps": 75, "learning_rate": 1e-3, "logging_steps": 5, "save_steps": 25, "save_total_limit": 2}
    trainer = trainer_for(network, tokenizer, lines["sw"][120:], "out", **settings)
    exec(block("python"), {"trainer": trainer})
    trainer.train()

    said, results = capsys.readouterr(), tmp_path / "results"
    assert "was not measured" not in said.out
    assert sorted(path.name for path in Path("out").iterdir()) == ["checkpoint-50", "checkpoint-75"]
    assert "run-25: the weights are gone (./out/checkpoint-25). The results are kept." in said.err
    curves = query(results, block("sql"))
    assert [row[:2] for row in curves] == [(code, step) for code in sorted(CODES) for step in (25, 50, 75)]

    # The last weights are still at hand, so their figure can be worked out directly.
    ids = [torch.tensor([tokenizer(line)["input_ids"]]) for line in lines["de"][40:70]]
    nats = sum(network.eval()(own, labels=own).loss.item() * (own.shape[1] - 1) for own in ids)
    assert curves[2][2] == pytest.approx(nats / math.log(2) / len("".join(lines["de"][40:70]).encode()), rel=1e-4)
    changes = "select language, difference > 0 from language_differences where model = 'run-75' and q < 0.05"
    assert dict(query(results, changes)) == {"en": True, "de": True, "sw": False}
    assert [row[:3] for row in query(results, block("sql", 1))] == [
        (code, "bits_per_byte", 25) for code in ("de", "en")
    ]
    page = (results / "report.html").read_text(encoding="utf-8")
    first = re.sub("<.*?>", "", re.search(r'<ol class="findings"><li>(.*?)</li>', page, re.S)[1])
    worse, _, better = first.partition("clearly better")
    assert "Swahili" in better and re.search("clearly worse in German .* and English", worse), first

    assert len(read_table("text_losses", results, "run-25")) == 120 and not list(results.glob("*/embeddings/*"))
    Path("out/checkpoint-75/eval_results.json").write_text('{"eval_loss": 3.2}')
    assert "Nothing to recompute" in cli("run", "study.yaml", cwd=tmp_path).stderr
    assert "Nothing to prune" in cli("prune", "study.yaml", cwd=tmp_path).stdout
