"""The study's data sets and answer files."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from glottoscope.study.base import Settings, Text, as_list

AnswerSources = Annotated[tuple[Text, ...], BeforeValidator(as_list), Field(min_length=1)]


class Data(Settings):
    """Each is a catalogue name, `starter`, or a path relative to the study file."""

    words: Text | None = None
    sentences: Text | None = None
    pos: Text | None = None
    treebanks: Text | None = None
    questions: Text | None = None
    facts: Text | None = None
    distances: Text | None = None
    wals: Text = "wals"
