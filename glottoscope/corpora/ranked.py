"""Questions whose choices a model ranks. Their files are read as any question file is."""

from pathlib import Path

import pyarrow as pa

from glottoscope.columns import INT
from glottoscope.corpora.layouts import LanguageFiles
from glottoscope.corpora.questions import read_questions
from glottoscope.corpora.ranked_sets import preparation
from glottoscope.corpora.schemas import RANKED
from glottoscope.corpora.selection import Languages
from glottoscope.notes import Notes
from glottoscope.study.data import PLAIN, Source


def read_ranked(
    files: Path | LanguageFiles,
    dataset: str,
    languages: Languages,
    limit: int | None,
    notes: Notes,
    source: Source = PLAIN,
) -> pa.Table:
    """Returns `RANKED` for a file, a folder with a table per language, or the files of a path with `{language}`."""
    prepare = preparation(source, files)
    rows = read_questions(files, dataset, languages, limit, notes, source, is_ranked=True, prepare=prepare)
    pairs = zip(rows["choices"].to_pylist(), rows["gold_answers"].to_pylist(), strict=True)
    rows = rows.append_column("gold_index", pa.array([choices.index(gold) for choices, (gold,) in pairs], INT))
    return pa.Table.from_arrays([rows[name] for name in RANKED.names], schema=RANKED)
