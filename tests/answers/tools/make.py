"""Runs lm-evaluation-harness and Inspect on the starter's questions. README.md says how."""

import csv
import json
import sys
from pathlib import Path

import yaml

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LANGUAGES, IDS = ("en", "de"), ("q01", "q02", "q03", "q04")
with Path(sys.argv[1]).open(encoding="utf-8") as file:
    ROWS = [row for row in csv.DictReader(file) if row["language"] in LANGUAGES and row["id"] in IDS]


def run_lm_eval():
    from lm_eval.__main__ import cli_evaluate

    Path("tasks").mkdir(exist_ok=True)
    names = []
    for language in LANGUAGES:
        own = [row for row in ROWS if row["language"] == language]
        golds = [row["answers"].split("|")[0] for row in own]
        docs = [
            {"question": row["prompt"], "answer": golds[at], "options": golds, "label": at}
            for at, row in enumerate(own)
        ]
        Path(f"tasks/{language}.jsonl").write_text("\n".join(map(json.dumps, docs)))
        common = {
            "dataset_path": "json",
            "dataset_kwargs": {"data_files": {"test": f"tasks/{language}.jsonl"}},
            "test_split": "test",
            "doc_to_text": "question",
        }
        patterns = {"strict-match": r"^(\w+)", "flexible-extract": r"(\w+)\."}
        written = {
            "output_type": "generate_until",
            "doc_to_target": "answer",
            "generation_kwargs": {"until": ["\n"], "max_gen_toks": 20},
            "metric_list": [{"metric": "exact_match"}],
            "filter_list": [
                {"name": name, "filter": [{"function": "regex", "regex_pattern": pattern}, {"function": "take_first"}]}
                for name, pattern in patterns.items()
            ],
        }
        ranked = {
            "output_type": "multiple_choice",
            "doc_to_target": "label",
            "doc_to_choice": "options",
            "metric_list": [{"metric": "acc"}, {"metric": "acc_norm"}],
        }
        for name, task in ((f"capitals_{language}", written), (f"pick_{language}_mc1", ranked)):
            Path(f"tasks/{name}.yaml").write_text(yaml.safe_dump({"task": name} | common | task))
            names.append(name)
    sys.argv[1:] = [
        *("--model", "hf", "--model_args", f"pretrained={MODEL},dtype=float32", "--device", "cpu", "--batch_size", "4"),
        *("--include_path", "tasks", "--tasks", ",".join(names), "--apply_chat_template"),
        *("--log_samples", "--output_path", "lm-eval"),
    ]
    cli_evaluate()


def run_inspect():
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.log import write_eval_log
    from inspect_ai.model import get_model
    from inspect_ai.scorer import includes, match

    samples = [
        Sample(
            row["prompt"],
            target=row["answers"].split("|"),
            id=f"{row['id']}-{row['language']}",
            metadata={"language": row["language"], "question": row["id"]},
        )
        for row in ROWS
    ]
    task = inspect_ai.Task(samples, scorer=[includes(), match(location="begin")], name="capitals")
    model = get_model(f"hf/{MODEL}", device="cpu", do_sample=False, dtype="float32")
    [log] = inspect_ai.eval(task, model, max_tokens=20, log_dir="inspect", display="none")
    write_eval_log(log, "inspect-json/capitals.json", format="json")


{"lm-eval": run_lm_eval, "inspect": run_inspect}[sys.argv[2]]()
