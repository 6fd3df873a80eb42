"""Which direction each prompt of a steered model gets, and the vector that is added for it."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glottoscope.answers.asking import DIRECTION
from glottoscope.answers.language.chinese import asked_chinese_script
from glottoscope.answers.steps.directions import DIRECTIONS, sentences_with_english
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import base_language, code_script, script_key
from glottoscope.notes import Notes
from glottoscope.row_sets import split_by
from glottoscope.scripts import letters_script, main_script
from glottoscope.steps.inputs import Inputs
from glottoscope.study.steering import ORIGIN, PROMPT, RANDOM
from glottoscope.workspace.digests import digest
from glottoscope.workspace.store import read_parquet

if TYPE_CHECKING:
    from glottoscope.generation.local.steering import Steering

NO_SENTENCES = "prompt in a language without sentences to steer by"


class _Direction(NamedTuple):
    language: str  # as `sentences` and the stored directions name it
    name: str  # a digest of all that the added vector depends on beside the weights, for the journal's keys


def check_model(inputs: Inputs) -> None:
    """Raises if the entry's `steer` does not suit its model or the study's data. It needs only the config."""
    steer, place = inputs.model.steer, f"{inputs.study.path}: {inputs.model.name} has `steer`"
    if steer is None:
        return
    if inputs.kind != "decoder":
        raise GlottoscopeError(f"{place}, but only a decoder can be steered, and it is of the kind {inputs.kind}.")
    if inputs.study.analyses is not None and "answers" not in inputs.study.analyses:
        raise GlottoscopeError(f"{place}, which changes only its answers. Add `answers` to the study's `analyses`.")
    for key, use in [("sentences", "give each language's direction"), ("questions", "are answered while it steers")]:
        if key not in inputs.corpora:
            raise GlottoscopeError(f"{place}, but the study has no `{key}`, which {use}. Add them under `data`.")
    n_layers = inputs.pin.facts.n_layers
    if not 1 <= steer.layer_of(n_layers) < n_layers:
        raise GlottoscopeError(
            f"{place} at layer {steer.layer_of(n_layers)}, but has {n_layers} layers, of which the last cannot be "
            f"steered. Give a `layer` from 1 to {n_layers - 1}."
        )


def with_directions(inputs: Inputs, questions: pa.Table, notes: Notes) -> pa.Table:
    """Returns the questions that can be asked. Those of a steered model get the column DIRECTION."""
    steer = inputs.model.steer
    if steer is None:
        return questions
    directions, is_own = inputs.once(_directions), steer.toward in (PROMPT, RANDOM)
    keys = [script_key(code) if is_own else steer.toward for code in questions["prompt_code"].to_pylist()]
    names = pa.array([directions[key].name if key in directions else None for key in keys], pa.string())
    if names.null_count == len(names):
        raise GlottoscopeError(
            f"{inputs.study.path}: {inputs.model.name} is steered toward {', '.join(sorted(set(keys)))[:200]}, but the "
            f"`sentences` give directions only for {', '.join(sorted(directions))[:600]}. "
            "Add the language to `languages`, or use `sentences` that have it."
        )
    notes.leave_out(NO_SENTENCES, names.null_count)
    return questions.append_column(DIRECTION, names).filter(names.is_valid())


def read_steering(inputs: Inputs, path: Path) -> "Steering":
    """Returns the vectors that a steered model adds, from its stored directions."""
    from glottoscope.generation.local.steering import Steering

    steer = inputs.model.steer
    assert steer is not None
    layer, stored = steer.layer_of(inputs.pin.facts.n_layers), read_parquet(path)
    rows = stored.filter(pc.equal(stored["layer"], layer)).to_pylist()
    vectors = {row["language"]: np.array(row["vector"], np.float32) for row in rows}
    if steer.is_random:
        vectors = {key: _random_like(vector, inputs.model.seed, key) for key, vector in vectors.items()}
    directions = inputs.once(_directions).values()
    return Steering(layer, {own.name: steer.strength * vectors[own.language] for own in directions})


def _random_like(vector: np.ndarray, seed: int, language: str) -> np.ndarray:
    """Returns a vector of the same length. NumPy keeps the draws of RandomState the same in all its versions."""
    drawn = np.random.RandomState([seed, *language.encode()]).standard_normal(len(vector))
    return (drawn * np.linalg.norm(vector) / np.linalg.norm(drawn)).astype(np.float32)


def _directions(inputs: Inputs) -> dict[str, _Direction]:
    """Returns the directions by script key. A name covers no sentences but its language's and English's."""
    settings = inputs.condition_settings["steer"]
    shared = [DIRECTIONS.version, inputs.tokenization.text_settings, settings["layer"], settings["strength"]]
    groups = split_by(sentences_with_english(inputs, Notes()), ("language",))
    texts = {own["language"][0].as_py(): own["text"].to_pylist() for own in groups}
    found, english = {}, digest(sorted(texts[ORIGIN]))
    for language, own in texts.items():
        drawn = [settings["seed"], language] if "seed" in settings else None
        found[_written_key(language, own)] = _Direction(language, digest([*shared, drawn, english, sorted(own)]))
    return found


def _written_key(language: str, texts: list[str]) -> str:
    """Returns the script key of the sentences. A data set's only Serbian has the key `sr`, whichever its script."""
    if language != base_language(language):
        return language
    sample = " ".join(texts[:100])
    if script := asked_chinese_script(language, sample):
        return script_key(f"{language}-{script}")
    script, usual = main_script(sample), code_script(language)
    return f"{language}-{script}" if script and usual and script != letters_script(usual) else language
