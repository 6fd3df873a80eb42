"""The three analyses of the atlas. The vectors and the losses come from the pass that makes the embeddings."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from glottoscope.atlas import schemas
from glottoscope.atlas.lookups import PROMPT_CODES
from glottoscope.atlas.outputs import LOSSES, WEIGHTED_MEANS
from glottoscope.notes import Notes
from glottoscope.steps.declaration import WITH_WEIGHTS, Analysis, Step, growing_step
from glottoscope.steps.estimates import vector_bytes
from glottoscope.steps.growth_declaration import Growth, Rows, lone_pass
from glottoscope.steps.inputs import Inputs
from glottoscope.steps.task import Task
from glottoscope.vectors.text_pass import READS, TEXT_PASS, texts_of, usable_texts

if TYPE_CHECKING:
    from glottoscope.models.loading import LoadedModel

N_ALIGNED = 100  # sentences, as in the paper
_BYTES_PER_LOSS = 20
_SENTENCES = ("sentences",)
_KEYS = ("language", "item_id")
_sentences = partial(texts_of, keys=_SENTENCES)


def _counts(inputs: Inputs, key: str = "sentences") -> pa.Table:
    from glottoscope.atlas.subwords import count_subwords

    return count_subwords(inputs.tokenizer, inputs.rows(key))


def _unknown_shares(task: Task) -> Iterator[pa.Table]:
    for key in (key for key in task.corpora if key in task.inputs.corpora):
        counts = task.inputs.once(_counts) if key == "sentences" else _counts(task.inputs, key)
        shares = pc.divide(counts["n_unknown_characters"].cast(pa.float64()), counts["n_characters"])
        yield pa.table(
            {"dataset": pa.repeat(key, len(counts)), "language": counts["language"], "unknown_share": shares}
        )


def _check_tokenizer(inputs: Inputs) -> None:
    if not inputs.model.hub:
        _ = inputs.tokenizer


def _held_out(rows: Rows) -> pa.Table:
    return rows("texts").append_column("n_bytes", pc.binary_length(rows("texts")["text"]))


def _usable_held_out(inputs: Inputs, items: pa.Table, notes: Notes) -> pa.Table:
    from glottoscope.atlas.held_out import readable_texts

    return readable_texts(inputs.outline, items, notes)


def _score_held_out(_task: Task, model: "LoadedModel", items: pa.Table) -> Iterator[pa.Table]:
    from glottoscope.atlas.held_out import text_bits

    return text_bits(model, items)


def _usable(inputs: Inputs, _items: pa.Table, notes: Notes) -> pa.Table:
    return usable_texts(inputs, notes, _SENTENCES)


def _first_usable(inputs: Inputs, items: pa.Table, notes: Notes) -> pa.Table:
    texts = _usable(inputs, items, notes)
    return texts.filter(pc.is_in(texts["item_id"], texts["item_id"].unique()[:N_ALIGNED]))


def _align(task: Task) -> Iterator[pa.Table]:
    from glottoscope.atlas.alignment import alignment_scores

    return alignment_scores(task.upstream[WEIGHTED_VECTORS.name])


SUBWORD_COUNTS = Step(
    "subword_counts",
    "The subwords that each language's sentences take, and the characters that the tokenizer does not know.",
    schemas.SUBWORD_COUNTS,
    lambda task: [task.inputs.once(_counts)],
    code=("glottoscope.atlas.subwords",),
    tokenises=True,
    settings=lambda inputs: {"tokenizer": inputs.identity},
    corpora=_SENTENCES,
    check=_check_tokenizer,
)
UNKNOWN_SHARES = Step(
    "unknown_shares",
    "How much of each language's text the tokenizer does not know, which would make it look easy to predict.",
    schemas.UNKNOWN_SHARES,
    _unknown_shares,
    code=("glottoscope.atlas.subwords",),
    tokenises=True,
    settings=lambda inputs: {"tokenizer": inputs.identity},
    corpora=("sentences", "texts"),
)
TEXT_LOSSES = growing_step(
    "text_losses",
    "How many bits a decoder needs for each held-out text.",
    schemas.TEXT_LOSSES,
    Growth(
        (*_KEYS, "n_bytes"),
        ("text",),
        _held_out,
        _usable_held_out,
        lone_pass(lambda task: task.load("causal"), _score_held_out),
        lambda inputs: _BYTES_PER_LOSS,
    ),
    corpora=("texts",),
)
SENTENCE_LOSSES = growing_step(
    "sentence_losses",
    "How many bits a decoder needs for each sentence.",
    schemas.SENTENCE_LOSSES,
    # Texts with the same subwords get the same bits, but each keeps its own length.
    Growth(
        (*_KEYS, "n_bytes"),
        READS,
        _sentences,
        _usable,
        TEXT_PASS,
        lambda inputs: _BYTES_PER_LOSS,
        output=LOSSES,
    ),
    corpora=_SENTENCES,
)
WEIGHTED_VECTORS = growing_step(
    "weighted_vectors",
    f"The first {N_ALIGNED} sentences' hidden states at every layer, with later tokens weighted more.",
    schemas.WEIGHTED_VECTORS,
    Growth(
        _KEYS,
        READS,
        _sentences,
        _first_usable,
        TEXT_PASS,
        vector_bytes,
        output=WEIGHTED_MEANS,
        row_groups_by=("layer",),
        most_per_language=N_ALIGNED,
    ),
    corpora=_SENTENCES,
    holds_vectors=True,
)
ALIGNMENT_SCORES = Step(
    "alignment_scores",
    "How often a sentence and its English translation are each other's nearest, for each language and layer.",
    schemas.ALIGNMENT_SCORES,
    _align,
    code=("glottoscope.atlas.alignment",),
    upstream=(WEIGHTED_VECTORS,),
)

TOKENIZATION = Analysis(
    "tokenization",
    "Counting subwords",
    (SUBWORD_COUNTS,),
    kinds=(*WITH_WEIGHTS, "tokenizer"),
    needs="a model's weights (`hub`) or a `tokenizer`",
    lookups=(PROMPT_CODES,),
)
MODELING = Analysis(
    "modeling",
    "Measuring bits per byte",
    (SENTENCE_LOSSES, TEXT_LOSSES, UNKNOWN_SHARES),
    kinds=("decoder",),
    needs="a text decoder",
)
ALIGNMENT = Analysis("alignment", "Aligning with English", (WEIGHTED_VECTORS, ALIGNMENT_SCORES))
