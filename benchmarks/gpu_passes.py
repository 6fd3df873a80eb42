"""Every model pass, run and saved by the functions that a study's steps call.

Only reading the study and looking for stored rows are left out, since they need more than a bare GPU machine has.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from time import perf_counter
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from glottoscope.atlas.held_out import text_bits
from glottoscope.atlas.outputs import LOSSES
from glottoscope.conditions import SteeredPrompt
from glottoscope.facts.ranking import rank_facts, scorable_facts
from glottoscope.generation.local.generator import answer_prompts
from glottoscope.generation.local.steering import Steering
from glottoscope.models.loading import LoadedModel
from glottoscope.notes import Notes
from glottoscope.probes.transfer import extract_features, probe_results
from glottoscope.ranked.ranking import rank_choices, scorable_questions
from glottoscope.similarity.comparison import pair_similarities
from glottoscope.similarity.outputs import MEANS
from glottoscope.steps.parts import ByOutput, Missing, run_in_parts, write_part
from glottoscope.steps.reuse import DIGEST, Wanted
from glottoscope.trees.induction import induce_trees, usable_sentences
from glottoscope.vectors.outputs import Output
from glottoscope.vectors.reading import read_texts, readable_texts
from glottoscope.workspace.store import read_parquet, write_parquet

Results = Callable[[], dict[str, np.ndarray]]  # reads a finished pass's values, in an order that no batch changes
_ANSWER_KEYS = ("language", "question_id")


@dataclass
class Trial:
    """What one pass is given, and what is noted of its work with the model."""

    model: LoadedModel  # with its head
    corpora: Mapping[str, pa.Table]
    folder: Path
    new_tokens: int
    seconds: float = 0
    batches: list[torch.Tensor] = field(default_factory=list)  # the ids that the model was given

    @property
    def base(self) -> LoadedModel:
        return type(self.model)(self.model.network.base_model, self.model.tokenizer)

    @contextmanager
    def timed(self) -> Iterator[None]:
        table, start = self.model.network.get_input_embeddings(), perf_counter()
        with table.register_forward_pre_hook(lambda _table, given: self.batches.append(given[0])):
            yield
        self.seconds = perf_counter() - start


@contextmanager
def attention(model: LoadedModel, kind: str) -> Iterator[None]:
    model.network.set_attn_implementation(kind)
    try:
        yield
    finally:
        model.network.set_attn_implementation("sdpa")


def _grown(
    trial: Trial, items: pa.Table, keys: tuple[str, ...], run: Callable[[pa.Table], Iterable[pa.Table]], *groups: str
) -> Path:
    """Runs the model on the items and saves parts, which is timed. It then puts their partition together."""
    items = items.append_column(DIGEST, [np.arange(len(items))])
    wanted, partition = Wanted(items, keys), trial.folder / "data.parquet"

    def save(rows: pa.Table) -> None:
        wanted.take_from(write_part(trial.folder / f"{len(wanted.sources)}.parquet", trial.folder, rows, {}, Notes()))

    def batches(share: ByOutput) -> Iterator[ByOutput]:
        return ({None: rows} for rows in run(share[None]))

    with trial.timed():
        run_in_parts(batches, {None: Missing(wanted.missing(), keys, save)}, trial.model.is_on_cpu, len(items), "")
    schema = next(wanted.row_groups(())).schema
    write_parquet(partition, trial.folder, schema, wanted.row_groups(groups), {}, Notes())
    return partition


def _values(rows: pa.Table, column: str, *order: str) -> np.ndarray:
    return np.hstack(rows.sort_by([(name, "ascending") for name in order])[column].to_numpy())


def _read(trial: Trial, model: LoadedModel, corpus: str, output: Output, *groups: str) -> Path:
    def run(texts: pa.Table) -> Iterator[pa.Table]:
        return (own[output] for own in read_texts(model, texts, [output]))

    return _grown(
        trial, readable_texts(model, trial.corpora[corpus], Notes())[0], ("language", "item_id"), run, *groups
    )


def _vectors(corpus: str, trial: Trial) -> Results:
    path = _read(trial, trial.base, corpus, MEANS, "unit", "layer")
    pairs = pa.concat_tables(pair_similarities(path, trial.model.device))
    return lambda: {
        "vectors": _values(read_parquet(path), "vector", "layer", "language", "item_id"),
        "cosines": pairs["centered_cosine"].to_numpy(),
        "retrieval": pairs["retrieval"].to_numpy(),
    }


def _bits(trial: Trial) -> Results:
    rows = read_parquet(_read(trial, trial.model, "sentences", LOSSES))
    return lambda: {"bits": _values(rows, "bits", "language", "item_id")}


def _held_out(trial: Trial) -> Results:
    keys = ("language", "item_id")
    path = _grown(trial, trial.corpora["sentences"], keys, partial(text_bits, trial.model))
    return lambda: {"bits": _values(read_parquet(path), "bits", *keys)}


def _probes(trial: Trial) -> Results:
    with TemporaryFile(dir=trial.folder) as file:
        with trial.timed():
            data = extract_features(trial.base, trial.corpora["pos"], file, Notes())
        accuracy = probe_results(data, trial.model.device)["accuracy"].to_numpy()
        features = data.spill.read(data.spill.n_layers - 1, range(len(data.labels))).numpy()
    return lambda: {"features": features, "accuracy": accuracy}


def _trees(trial: Trial) -> Results:
    model, keys = trial.base, ("language", "sentence_id")
    with attention(trial.model, "eager"):
        items = usable_sentences(model, trial.corpora["treebanks"], Notes())
        path = _grown(trial, items, keys, lambda own: induce_trees(model, own, Notes()))
    return lambda: {"gaps": _values(read_parquet(path), "gaps", *keys, "measure", "layer")}


def _facts(trial: Trial) -> Results:
    items = scorable_facts(trial.model, trial.corpora["facts"], False, Notes())
    path = _grown(trial, items, _ANSWER_KEYS, lambda own: rank_facts(trial.model, own, False, Notes()))
    return lambda: {"mean scores": _values(read_parquet(path), "scores", *_ANSWER_KEYS)}


def _ranked(trial: Trial) -> Results:
    items = scorable_questions(trial.model, trial.corpora["ranked"], Notes())
    path = _grown(trial, items, _ANSWER_KEYS, partial(rank_choices, trial.model))
    return lambda: {"summed scores": _values(read_parquet(path), "log_probabilities", *_ANSWER_KEYS)}


def _generation(is_steered: bool, trial: Trial) -> Results:
    """Generates for at most 1,024 prompts. Steering takes turns between two random directions."""
    prompts: list[Any] = trial.corpora["sentences"]["text"].to_pylist()[:1024]
    config, steering = trial.model.config, None
    if is_steered:
        vectors = np.random.default_rng(0).standard_normal((2, config.hidden_size), np.float32)
        steering = Steering(config.num_hidden_layers // 2, dict(zip("ab", vectors, strict=True)))
        prompts = [SteeredPrompt(text, "ab"[at % 2]) for at, text in enumerate(prompts)]
    with trial.timed():
        replies = dict(answer_prompts(trial.model, prompts, trial.new_tokens, is_checked=True, steering=steering))
    return lambda: {"replies": np.array([replies[prompt].text for prompt in prompts])}


PASSES: dict[str, Callable[[Trial], Results]] = {
    "words": partial(_vectors, "words"),
    "sentences": partial(_vectors, "sentences"),
    "bits per byte": _bits,
    "held-out texts": _held_out,
    "probes": _probes,
    "trees": _trees,
    "facts": _facts,
    "ranked": _ranked,
    "generation": partial(_generation, False),
    "steered generation": partial(_generation, True),
}
