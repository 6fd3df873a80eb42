"""The three analyses of the atlas. The vectors and the losses come from the pass that makes the embeddings."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from glottoscope.atlas import schemas
from glottoscope.atlas.lookups import PROMPT_CODES
from glottoscope.atlas.outputs import LOSSES, WEIGHTED_MEANS
from glottoscope.notes import Notes
from glottoscope.steps.declaration import Analysis, Step, growing_step
from glottoscope.steps.estimates import vector_bytes
from glottoscope.steps.growth_declaration import Growth
from glottoscope.steps.inputs import Inputs
from glottoscope.steps.task import Task
from glottoscope.vectors.text_pass import READS, TEXT_PASS, texts_of, usable_texts

N_ALIGNED = 100  # sentences, as in the paper
_BYTES_PER_LOSS = 20
_SENTENCES = ("sentences",)
_KEYS = ("language", "item_id")
_sentences = partial(texts_of, keys=_SENTENCES)


def _count(task: Task) -> Iterator[pa.Table]:
    from glottoscope.atlas.subwords import count_subwords

    yield count_subwords(task.inputs.outline.tokenizer, task.rows("sentences"))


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
    _count,
    code=("glottoscope.atlas.subwords",),
    settings=lambda inputs: {"tokenizer": inputs.identity},
    corpora=_SENTENCES,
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
)
ALIGNMENT_SCORES = Step(
    "alignment_scores",
    "How often a sentence and its English translation are each other's nearest, for each language and layer.",
    schemas.ALIGNMENT_SCORES,
    _align,
    code=("glottoscope.atlas.alignment",),
    upstream=(WEIGHTED_VECTORS,),
)

TOKENIZATION = Analysis("tokenization", "Counting subwords", (SUBWORD_COUNTS,), lookups=(PROMPT_CODES,))
MODELING = Analysis(
    "modeling", "Measuring bits per byte", (SENTENCE_LOSSES,), kinds=("decoder",), needs="a text decoder"
)
ALIGNMENT = Analysis("alignment", "Aligning with English", (WEIGHTED_VECTORS, ALIGNMENT_SCORES))
