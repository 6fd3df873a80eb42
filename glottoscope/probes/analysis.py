"""The steps of the probing analysis. Each imports torch only when it runs."""

from collections.abc import Iterator

import pyarrow as pa

from glottoscope.probes import schemas
from glottoscope.steps.declaration import Analysis, Estimate, Step
from glottoscope.steps.estimates import size_of, vector_bytes, weights_to_download
from glottoscope.steps.inputs import Inputs
from glottoscope.steps.task import Task
from glottoscope.surface.schemas import SURFACE_CONTROLS


def _probe(task: Task) -> Iterator[pa.Table]:
    from glottoscope.probes.transfer import probe_transfer

    yield probe_transfer(task.load(), task.rows("pos"), task.scratch, task.notes)


def _estimate(inputs: Inputs) -> Estimate:
    size, downloads = size_of(inputs, "pos"), weights_to_download(inputs)
    return Estimate(size.tokens, scratch_bytes=size.items * vector_bytes(inputs), downloads=downloads)


def _controls(task: Task) -> Iterator[pa.Table]:
    from glottoscope.surface.texts import probe_controls

    yield from probe_controls(task.rows("pos"), task.encoder(), task.notes)


PROBE_RESULTS = Step(
    "probe_results",
    "Part-of-speech probes, trained on each language and layer and tested on every language.",
    schemas.PROBE_RESULTS,
    _probe,
    settings=Inputs.weights,
    corpora=("pos",),
    columns=("language", "split", "text", "start", "end", "label"),
    estimate=_estimate,
)
CONTROLS = Step(
    "probe_controls",
    "How far apart the languages' probed sentences are in their subwords and scripts alone.",
    SURFACE_CONTROLS,
    _controls,
    code=("glottoscope.surface.texts",),
    tokenises=True,
    corpora=("pos",),
    upstream=(PROBE_RESULTS,),
)
PROBES = Analysis("probes", "Probing", (PROBE_RESULTS, CONTROLS))
