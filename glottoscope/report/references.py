"""A study's references are the entries of references.yaml for the data sets and methods that it used."""

import unicodedata
from functools import cache
from pathlib import Path

import regex
import yaml
from duckdb import DuckDBPyConnection

from glottoscope.corpora.catalogue import catalogue
from glottoscope.study.base import Settings
from glottoscope.warehouse.wording import listed

# BibTeX reads bytes, and would cut a letter such as Ş in two when it sorts or shortens a name.
_ACCENTS = {"\u0301": "'", "\u0308": '"', "\u030c": "v", "\u0327": "c"}


class Reference(Settings):
    key: str
    used_for: str
    credited_as: str | None = None  # a pattern to find in the `credit` of the catalogue's records
    used_if: str | None = None  # a query that has rows if the study used it
    kind: str  # BibTeX's type of entry
    bibtex: dict[str, str]  # its fields, as plain text

    def in_words(self) -> str:
        fields = self.bibtex
        people = (fields.get("author") or fields.get("editor", "")).replace("{", "").replace("}", "").split(" and ")
        names = listed([" ".join(reversed(name.split(", "))) for name in people])
        year = f"({fields['year']})" if "year" in fields else ""
        who = " ".join(filter(None, [names, "(eds.)" * ("editor" in fields), year]))
        where = fields.get("booktitle") or fields.get("journal") or fields.get("publisher")
        volume = fields.get("volume", "") + (f"({fields['number']})" if "number" in fields else "")
        place = ", ".join(filter(None, [where, volume, fields.get("pages", "").replace("--", "–")]))
        found_at = f"doi:{fields['doi']}" if "doi" in fields else fields.get("howpublished")
        parts = filter(None, [who, fields["title"], place, found_at])
        return " ".join(part if part.endswith("?") else f"{part}." for part in parts)


@cache
def references() -> list[Reference]:
    records = yaml.load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"), yaml.BaseLoader)
    return [Reference(key=key, **record) for key, record in records.items()]


def used_references(connection: DuckDBPyConnection) -> list[Reference]:
    credits = "\n".join(_credits(connection))
    return [
        own
        for own in references()
        if (own.credited_as and regex.search(own.credited_as, credits))
        or (own.used_if and connection.sql(f"from ({own.used_if}) limit 1").fetchall())
    ]


def _credits(connection: DuckDBPyConnection) -> list[str]:
    """Returns the credits of the corpora that some model's step read, and of the catalogue's answers."""
    corpora = """
        select details ->> 'credit' as credit from provenance
        where model is null and credit is not null
            and asset in (select unnest(json_keys(data_hashes)) from provenance where model is not null)
    """
    answers = "select unnest(string_split(source, ', ')) from provenance where json_exists(data_hashes, '$.answers')"
    records = [catalogue().get(name) for (name,) in connection.sql(answers).fetchall()]
    return [
        *(credit for (credit,) in connection.sql(corpora).fetchall()),
        *(record.credit for record in records if record and "answers" in record.keys),
    ]


def as_bibtex(used: list[Reference]) -> str:
    entries = ["% The data sets and methods that this study used. Add the models, and any data of your own.\n"]
    for own in used:
        # A second pair of braces keeps a title's capitals.
        fields = own.bibtex | {"title": f"{{{own.bibtex['title']}}}"}
        lines = "".join(f"  {name} = {{{_in_ascii(text)}}},\n" for name, text in fields.items())
        entries.append(f"% {own.used_for}\n@{own.kind}{{{own.key},\n{lines}}}\n")
    return "\n".join(entries)


def _in_ascii(text: str) -> str:
    decomposed = unicodedata.normalize("NFD", text.replace("–", "--"))
    return regex.sub(r"(\w)(\p{M})", lambda found: f"{{\\{_ACCENTS[found[2]]}{{{found[1]}}}}}", decomposed)
