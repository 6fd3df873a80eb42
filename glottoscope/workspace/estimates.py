"""What a run will take, before it starts. Only configs and tokenizers are fetched."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from glottoscope.corpora.catalogue import catalogue
from glottoscope.models.source import ModelSource
from glottoscope.study import Model
from glottoscope.workspace.corpora import Corpus
from glottoscope.workspace.pins import Pin
from glottoscope.workspace.project import Project
from glottoscope.workspace.steps import Step

_BYTES_PER_TOKEN = 3.5  # of multilingual tokenizers, roughly; used where there is no tokenizer or no text yet
_SAMPLE = 2000
_BYTES_PER_TREE = 150
_WEIGHT_FILES = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")


@dataclass(frozen=True)
class Estimate:
    tokens_read: int = 0
    tokens_written: int = 0  # at most
    disk_bytes: int = 0
    scratch_bytes: int = 0  # freed when the step ends


def estimate(project: Project, step: Step, model: Model) -> Estimate:
    if "model" not in step.settings or model.answers:
        return Estimate()
    pin = project.pin(model) if model.hub else None
    sizes = [_size(project.corpora[key], pin) for key in step.corpora if key in project.corpora]
    items, tokens = sum(size[0] for size in sizes), sum(size[1] for size in sizes)
    if step.name == "generations" or pin is None:
        written = items * project.study.max_new_tokens
        return Estimate(tokens, written, disk_bytes=round(2 * written * _BYTES_PER_TOKEN))
    vectors = items * (pin.facts.n_layers + 1) * pin.facts.width * 4
    if step.name == "probe_results":
        return Estimate(tokens, scratch_bytes=vectors)
    trees = items * 2 * pin.facts.n_layers * _BYTES_PER_TREE
    return Estimate(tokens, disk_bytes={"embeddings": vectors, "induced_trees": trees}.get(step.name, items * 100))


def weights_to_download(pin: Pin) -> int:
    from huggingface_hub import try_to_load_from_cache

    found = (try_to_load_from_cache(pin.source.location, name, revision=pin.source.revision) for name in _WEIGHT_FILES)
    needs_none = pin.is_folder or pin.source.untrained_seed is not None
    return 0 if needs_none or any(isinstance(path, str) for path in found) else pin.facts.stored_bytes


def _size(corpus: Corpus, pin: Pin | None) -> tuple[int, int]:
    """Items and tokens."""
    if corpus.source.missing:
        extent, study = catalogue()[corpus.source.name].extent, corpus.study
        assert extent is not None
        limit = getattr(study.limit, corpus.key)
        limit = limit and limit * (3 if corpus.source.name == "linspector" else 1)  # it caps each split
        languages = min(extent.languages, len(study.languages or ()) or extent.languages)
        items = languages * min(extent.items, limit or extent.items)
        return items, round(items * extent.bytes_per_item / _BYTES_PER_TOKEN)

    rows = corpus.rows()
    if corpus.key == "facts":
        pairs = zip(rows["prompt"].to_pylist(), rows["candidates"].to_pylist(), strict=True)
        texts = [prompt.replace("<mask>", candidate) for prompt, candidates in pairs for candidate in candidates]
    else:
        texts = rows["prompt" if corpus.key == "questions" else "text"].unique().to_pylist()
    sample = texts[:: max(1, len(texts) // _SAMPLE)]
    if pin:
        counted = float(sum(map(len, _tokenizer(pin.source)(sample)["input_ids"])))
    else:
        counted = sum(len(text.encode()) for text in sample) / _BYTES_PER_TOKEN
    return len(rows), round(counted * len(texts) / len(sample))


@cache
def _tokenizer(source: ModelSource) -> Any:
    from glottoscope.models.loading import load_tokenizer

    return load_tokenizer(source)
