"""The step `response_languages`, which reads each response with the study's identifier."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.answers.language.identification import identify
from glottoscope.answers.language.identifiers import GLOTLID, Cld2, Identifier, load_identifier
from glottoscope.answers.steps.importing import questions_with_gold
from glottoscope.errors import GlottoscopeError
from glottoscope.steps.declaration import Estimate
from glottoscope.steps.inputs import Inputs
from glottoscope.steps.task import Task
from glottoscope.study import Study
from glottoscope.workspace.digests import file_digest
from glottoscope.workspace.store import read_parquet, read_stamp

_GLOTLID_BYTES = 1_700_000_000


def settings(inputs: Inputs) -> dict[str, Any]:
    file = _own_file(inputs.study)
    own = {"identifier": [file.name, file_digest(file, inputs.workspace)] if file else inputs.study.identifier}
    return own | {"questions without fidelity": _questions_without_fidelity(inputs)}


def estimate(inputs: Inputs) -> Estimate:
    name = inputs.study.identifier
    is_needed = name in GLOTLID and not inputs.model.answers
    return Estimate(downloads={f"{name}, unless cached": _GLOTLID_BYTES} if is_needed else {})


def check_study(study: Study) -> None:
    if _own_file(study):
        _load(study)


def compute(task: Task, generations: Path) -> Iterator[pa.Table]:
    details = stamp.details if (stamp := read_stamp(generations)) else {}
    questions = questions_with_gold(task, generations) if details.get("has_own_passages") else task.rows("questions")
    without_fidelity = {*details.get("without_fidelity", ()), *_questions_without_fidelity(task.inputs)}
    yield identify(read_parquet(generations), questions, lambda: _load(task.inputs.study), task.notes, without_fidelity)


def _questions_without_fidelity(inputs: Inputs) -> list[str]:
    corpus = inputs.corpora.get("questions")
    return corpus.details().get("without_fidelity", []) if corpus else []


def _own_file(study: Study) -> Path | None:
    """Returns the user's own fastText file, if the study names one."""
    if study.identifier in (Cld2.name, *GLOTLID):
        return None
    path = study.locate(study.identifier)
    if not path.is_file():
        raise GlottoscopeError(
            f"{study.path}: `identifier` names {path}, which is not a file. "
            f"Use cld2, {', '.join(GLOTLID)} or the path of a fastText model."
        )
    return path


def _load(study: Study) -> Identifier:
    name, path = study.identifier, _own_file(study)
    if name in GLOTLID:
        from huggingface_hub import errors, hf_hub_download

        try:
            return load_identifier(name, Path(hf_hub_download(*GLOTLID[name])))
        except (OSError, errors.EntryNotFoundError):
            raise GlottoscopeError(
                f"Could not download {name} ({'/'.join(GLOTLID[name])}) from the Hugging Face hub. "
                "Check the network, or set `identifier` to the path of a copy."
            ) from None
    return load_identifier(path.name if path else name, path)
