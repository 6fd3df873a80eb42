"""The keys of a study's `data`: what each holds, and how it is read."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from glottoscope.corpora import schemas
from glottoscope.corpora.distances import read_distances
from glottoscope.corpora.fact_prompts import filled_prompts
from glottoscope.corpora.facts import read_facts
from glottoscope.corpora.held_out import read_texts
from glottoscope.corpora.layouts import LanguageFiles
from glottoscope.corpora.parallel import read_sentences, read_words
from glottoscope.corpora.pos import read_pos
from glottoscope.corpora.questions import read_questions
from glottoscope.corpora.ranked import read_ranked
from glottoscope.corpora.resources import RESOURCES, read_resources
from glottoscope.corpora.selection import Languages
from glottoscope.corpora.tables import Columns
from glottoscope.corpora.treebanks import read_treebanks
from glottoscope.corpora.wals import read_wals
from glottoscope.notes import Notes
from glottoscope.study.data import Source

# Raise this when a reader gives other rows for the same file. Models rerun only where rows do change.
READERS_VERSION = 5


class Reading(NamedTuple):
    path: Path
    dataset: str
    languages: Languages
    limit: int | None
    notes: Notes
    source: Source
    by_language: LanguageFiles | None = None  # if the path has `{language}`

    @property
    def columns(self) -> Columns:
        return self.source.single_columns


@dataclass(frozen=True)
class Format:
    description: str
    schema: pa.Schema
    read: Callable[[Reading], pa.Table]
    starter: str | None  # the bundled sample's file or folder
    texts: Callable[[pa.Table], list[str]] = lambda rows: rows["text"].unique().to_pylist()  # that a model reads
    is_lookup: bool = False  # it describes languages, and is not cut to the study's `languages` and `limit`
    takes_layout: bool = False  # its path may have `{language}`
    shares_tables_with: tuple[str, ...] = ()  # the keys whose data sets' names it must not take


FORMATS = {
    "words": Format(
        "The same concepts in many languages.",
        schemas.PARALLEL_TEXTS,
        lambda own: read_words(own.path, own.languages, own.limit, own.notes, own.columns),
        "words.tsv",
    ),
    "sentences": Format(
        "The same sentences in many languages.",
        schemas.PARALLEL_TEXTS,
        lambda own: read_sentences(own.path, own.languages, own.limit, own.notes, own.columns),
        "sentences.tsv",
    ),
    "texts": Format(
        "Held-out text in each language, which need not be parallel.",
        schemas.HELD_OUT_TEXTS,
        lambda own: read_texts(own.path, own.languages, own.limit, own.notes, own.columns, own.source.language),
        None,
    ),
    "pos": Format(
        "Words in their sentences, labelled with their part of speech.",
        schemas.POS_ROWS,
        lambda own: read_pos(own.path, own.languages, own.limit, own.notes),
        "treebanks",
    ),
    "treebanks": Format(
        "The same sentences in many languages, with their gold trees.",
        schemas.TREEBANKS,
        lambda own: read_treebanks(own.path, own.languages, own.limit, own.notes),
        "treebanks",
    ),
    "questions": Format(
        "The same questions in many languages, with any gold answers.",
        schemas.QUESTIONS,
        lambda own: read_questions(
            own.by_language or own.path, own.dataset, own.languages, own.limit, own.notes, own.source
        ),
        "questions.csv",
        texts=lambda rows: rows["prompt"].unique().to_pylist(),
        takes_layout=True,
    ),
    "facts": Format(
        "The same facts in many languages, each with candidate answers.",
        schemas.FACTS,
        lambda own: read_facts(own.path, own.dataset, own.languages, own.limit, own.notes, own.columns),
        "facts",
        texts=lambda rows: [text for fact in rows.to_pylist() for text in filled_prompts(fact)],
        shares_tables_with=("questions",),
    ),
    "ranked": Format(
        "Questions whose choices a model ranks by their probability.",
        schemas.RANKED,
        lambda own: read_ranked(
            own.by_language or own.path, own.dataset, own.languages, own.limit, own.notes, own.source
        ),
        None,
        # A prompt is read once for all its choices.
        texts=lambda rows: [" ".join([row["prompt"], *row["choices"]]) for row in rows.to_pylist()],
        takes_layout=True,
        shares_tables_with=("questions", "facts"),
    ),
    "distances": Format(
        "The study's own distances between languages, to correlate with beside URIEL's.",
        schemas.DISTANCES,
        lambda own: read_distances(own.path, own.notes, own.columns),
        None,
        is_lookup=True,
    ),
    "resources": Format(
        "The study's own amounts of text in each language, in place of FineWeb-2's.",
        RESOURCES,
        lambda own: read_resources(own.path, own.notes, own.columns),
        None,
        is_lookup=True,
    ),
    "wals": Format(
        "The genus and family of each language.",
        schemas.WALS,
        lambda own: read_wals(own.path, own.notes, own.columns),
        "genera.csv",
        is_lookup=True,
    ),
}
