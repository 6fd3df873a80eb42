"""WALS's languages.csv, which also lists genera and families as rows without a genus."""

from pathlib import Path

import pyarrow as pa

from glottoscope.corpora.schemas import WALS
from glottoscope.corpora.tables import NO_COLUMNS, Columns, open_table
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, macrolanguage
from glottoscope.notes import Notes

_COLUMNS = ("id", "iso639p3code", "genus", "family")


def read_wals(path: Path, notes: Notes, named: Columns = NO_COLUMNS) -> pa.Table:
    """Returns one row for each WALS language and ISO code."""
    table = open_table(path, _COLUMNS.__contains__, "the columns ID, ISO639P3code, Genus and Family", named)
    columns = [table.require(name) for name in _COLUMNS]
    more_codes = table.find("iso_codes")
    table.note_ignored(notes)
    rows = []
    for _, cells in table.rows():
        wals_id, main_code, genus, family = (cells[column].strip() for column in columns)
        if not genus or not family:
            continue
        codes = f"{main_code} {'' if more_codes is None else cells[more_codes]}".lower().split()
        notes.leave_out("WALS language without an ISO code", not codes)
        for code in dict.fromkeys(codes):
            key = find_language(code)
            rows.append(
                {
                    "wals_id": wals_id,
                    "iso639_3": code,
                    "is_main_code": code == main_code.lower(),
                    "language": key,
                    "macrolanguage": key and macrolanguage(key),
                    "genus": genus,
                    "family": family,
                }
            )
    if not rows:
        raise GlottoscopeError(f"{path} has no row with an ISO code, a genus and a family. Use WALS's languages.csv.")
    return pa.Table.from_pylist(rows, WALS)
