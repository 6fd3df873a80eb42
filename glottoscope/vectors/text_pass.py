"""The one pass over the words and sentences. Each step that names it says which `Output` it wants."""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from glottoscope.notes import Notes
from glottoscope.row_sets import distinct_rows, split_by
from glottoscope.steps.growth_declaration import Pass, Rows, with_item_digests
from glottoscope.steps.inputs import Inputs
from glottoscope.steps.reuse import ALIKE, DIGEST
from glottoscope.steps.task import Task
from glottoscope.vectors.outputs import Output

if TYPE_CHECKING:
    from glottoscope.models.loading import LoadedModel

UNITS = {"words": "word", "sentences": "sentence"}  # by corpus
READS = ("unit", "language", "text")


def texts_of(rows: Rows, keys: Collection[str] = UNITS) -> pa.Table:
    corpora = {UNITS[key]: rows(key) for key in keys}
    texts = pa.concat_tables(own.append_column("unit", pa.repeat(unit, len(own))) for unit, own in corpora.items())
    return texts.append_column("n_bytes", pc.binary_length(texts["text"]))


def usable_texts(inputs: Inputs, notes: Notes, keys: Collection[str] = UNITS) -> pa.Table:
    usable = [own for key in keys if (own := inputs.once(_readable).get(UNITS[key]))]
    for _, left_out in usable:
        notes.left_out += left_out.left_out
    return pa.concat_tables(texts for texts, _ in usable)


def _readable(inputs: Inputs) -> dict[str, tuple[pa.Table, Notes]]:
    """Returns each unit's usable texts, and what was left out.

    Texts with the same subwords are marked as alike, since they must tie exactly however many runs lie between them.
    """
    from glottoscope.vectors.reading import readable_texts

    found = {}
    for texts in split_by(with_item_digests(texts_of(inputs.rows), READS), ("unit",)):
        unit, notes = texts["unit"][0].as_py(), Notes()
        kept, firsts = readable_texts(inputs.outline, texts, notes)
        found[unit] = kept.append_column(ALIKE, texts[DIGEST].take(firsts)), notes
    return found


def _load(task: Task, outputs: Collection[Output]) -> "LoadedModel":
    return task.load("base" if all(output.pooling for output in outputs) else "causal")


def _run(_task: Task, model: "LoadedModel", items: Mapping[Output, pa.Table]) -> Iterator[dict[Output, pa.Table]]:
    from glottoscope.vectors.reading import read_texts

    for texts in split_by(distinct_rows(pa.concat_tables(items.values())), ("unit",)):
        outputs = [output for output, own in items.items() if texts["unit"][0] in own["unit"].unique()]
        yield from read_texts(model, texts, outputs)


TEXT_PASS = Pass(_load, _run)
