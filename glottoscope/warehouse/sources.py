"""The `raw` schema that the dbt project reads: exactly the current partitions, and what SQL cannot work out."""

import json
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from glottoscope import languages
from glottoscope.answers.identifiers import Cld2
from glottoscope.answers.reference import read_reference
from glottoscope.corpora import uriel
from glottoscope.study import Model
from glottoscope.warehouse.publication import Publication
from glottoscope.workspace.layout import FORMAT_VERSION
from glottoscope.workspace.steps import STEPS
from glottoscope.workspace.store import Stamp

_TEXT = pa.string()
_LANGUAGE_COLUMNS = """
    select language from raw.generations
    union select language from raw.fact_rankings
    union select unnest([language_a, language_b]) from raw.pair_similarities
    union select unnest([source_language, target_language]) from raw.probe_results
    union select unnest([input_language, gold_language]) from raw.tree_comparisons
"""
_FOUND_LANGUAGES = """
    select distinct unnest([label_language] || candidate_languages || flatten(line_languages))
    from raw.response_languages
"""


def write_sources(publication: Publication, database: Path) -> None:
    project = publication.project
    with duckdb.connect(database) as connection:
        connection.execute("create schema raw")
        for step in STEPS.values():
            models = [model for asset, model in publication.partitions if asset == step.name]
            _add_view(
                connection,
                step.name,
                step.schema,
                [project.workspace.partition(step.name, m) for m in models],
            )

        studied = {key for (key,) in connection.sql(_LANGUAGE_COLUMNS).fetchall()}
        reference = _identifier_reference(connection)
        answered = {key for (key,) in connection.sql(_FOUND_LANGUAGES).fetchall() if key}
        codes = _language_codes(studied, answered.union(*reference["candidates"].to_pylist()))
        lookups = [row[name] for row in codes.to_pylist() if row["is_studied"] for name in ("iso639_3", "main_member")]
        tables = {
            "wals": project.rows("wals"),
            "treebanks": project.rows("treebanks").select(["language", "sentence_id", "text", "gold_tree"]),
            "distances": project.rows("distances"),
            "models": _models(publication),
            "language_codes": codes,
            "identifier_reference": reference,
            "uriel_features": uriel.read_features(set(filter(None, lookups))),
            "uriel_clades": uriel.read_clades(),
            "thresholds": pa.table({"threshold": pa.array(sorted(set(project.study.thresholds)), pa.int32())}),
            "prompt_languages": _prompt_languages(publication),
            "stamps": _stamps(publication),
            "statuses": pa.Table.from_pylist(
                [status._asdict() for status in publication.statuses],
                pa.schema(dict.fromkeys(("model", "analysis", "status", "note"), _TEXT)),
            ),
            "builds": _build(publication),
        }
        for name, table in tables.items():
            connection.from_arrow(table).to_table(f"raw.{name}")


def _add_view(connection: duckdb.DuckDBPyConnection, asset: str, schema: pa.Schema, files: list[Path]) -> None:
    if not files:
        connection.from_arrow(schema.append(pa.field("model", _TEXT)).empty_table()).to_table(f"raw.{asset}")
        return
    # DuckDB reads *, ? and [ in a path as a pattern, unless they stand in brackets.
    escape = str.maketrans({"*": "[*]", "?": "[?]", "[": "[[]", "'": "''"})
    paths = ", ".join(f"'{str(file).translate(escape)}'" for file in files)
    connection.execute(
        f"create view raw.{asset} as select * exclude (filename), "
        "substr(parse_path(filename)[-2], length('model=') + 1) as model "
        f"from read_parquet([{paths}], hive_partitioning = false, filename = true)"
    )


def _identifier_reference(connection: duckdb.DuckDBPyConnection) -> pa.Table:
    """How the built-in identifier reads the languages that it was asked to read."""
    query = """
        select distinct language from raw.generations
        where model in (select model from raw.response_languages where line_identifier = ?)
    """
    asked = pa.array([key for (key,) in connection.execute(query, [Cld2.name]).fetchall()], _TEXT)
    rows = read_reference().filter(pc.field("language").isin(asked))
    return rows.append_column("identifier", pa.repeat(Cld2.name, len(rows)))


def _language_codes(studied: set[str], answered: set[str]) -> pa.Table:
    rows = [
        {
            "language": key,
            "base_language": (base := languages.base_language(key)),
            "name": languages.language_name(key),
            "iso639_3": languages.iso639_3(base),
            "macrolanguage": (macro := languages.macrolanguage(base)),
            "macrolanguage_iso639_3": macro and languages.iso639_3(macro),
            "main_member": languages.main_member(base),
            "is_studied": key in studied,
        }
        for key in sorted(studied | answered)
    ]
    texts = ("language", "base_language", "name", "iso639_3", "macrolanguage", "macrolanguage_iso639_3", "main_member")
    return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(texts, _TEXT) | {"is_studied": pa.bool_()}))


def _models(publication: Publication) -> pa.Table:
    """A model without results may not even exist, so it is not looked at."""
    project, published = publication.project, {model for _, model in publication.partitions}
    rows = [
        {
            "model": model.name,
            "source": _source(model),
            "revision": project.pin(model).facts.revision if model.hub and model.name in published else None,
            "kind": project.kind(model) if model.name in published else None,
            "is_untrained": model.untrained,
            "seed": model.seed if model.untrained else None,
        }
        for model in project.study.models
    ]
    texts = dict.fromkeys(("model", "source", "revision", "kind"), _TEXT)
    return pa.Table.from_pylist(rows, pa.schema(texts | {"is_untrained": pa.bool_(), "seed": pa.int64()}))


def _source(model: Model) -> str:
    if model.endpoint:
        return f"{model.endpoint.model} at {model.endpoint.url}"
    return model.hub or ", ".join(model.answers or ())


def _prompt_languages(publication: Publication) -> pa.Table:
    """All languages of the files behind each model's answers, whichever of them the study selects."""
    questions = publication.project.corpora.get("questions")
    shared = [questions.materialize()] if questions else []
    rows = [
        {"model": model, "dataset": dataset, "language": language}
        for (asset, model), own in publication.partitions.items()
        if asset == "generations"
        for stamp in (own, *shared)
        for dataset, keys in stamp.details.get("prompt_languages", {}).items()
        for language in keys
    ]
    return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(("model", "dataset", "language"), _TEXT)))


def _stamps(publication: Publication) -> pa.Table:
    """One row per partition and per corpus; a corpus has no model."""
    project = publication.project
    corpora = {key: corpus.materialize() for key, corpus in project.corpora.items()}
    rows = [
        _stamp_row(None, key, stamp, stamp.inputs["files"]) | {"source": stamp.inputs["name"]}
        for key, stamp in corpora.items()
    ]
    for (asset, name), stamp in publication.partitions.items():
        model = project.study.model(name)
        hashes = {key: corpora[key].inputs["files"] for key in STEPS[asset].analysis.corpora if key in corpora}
        if model.answers:
            hashes["answers"] = publication.partitions["generations", name].inputs["answers"]
        rows.append(
            _stamp_row(name, asset, stamp, hashes)
            | {
                "source": _source(model),
                "revision": project.pin(model).facts.revision if model.hub else None,
            }
        )
    texts = "model asset source revision fingerprint data_hashes settings versions left_out details created_at"
    numbers = {"format_version": pa.int32(), "n_rows": pa.int64(), "seconds": pa.float64()}
    return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(texts.split(), _TEXT) | numbers))


def _stamp_row(model: str | None, asset: str, stamp: Stamp, hashes: dict[str, Any]) -> dict[str, Any]:
    documents = {
        "data_hashes": hashes,
        "settings": {key: value for key, value in stamp.inputs.items() if key not in ("files", "answers")},
        "versions": stamp.versions,
        "left_out": stamp.left_out,
        "details": stamp.details,
    }
    as_json = {name: json.dumps(document, ensure_ascii=False) for name, document in documents.items()}
    return vars(stamp) | {"model": model, "asset": asset} | as_json


def _build(publication: Publication) -> pa.Table:
    project = publication.project
    row = {
        "format_version": FORMAT_VERSION,
        "glottoscope_version": version("glottoscope"),
        "fingerprint": publication.fingerprint,
        "built_at": datetime.now(UTC).replace(tzinfo=None, microsecond=0),
        "uses_sample_data": any(
            own.source.origin == "starter" for key, own in project.corpora.items() if key != "wals"
        ),
    }
    return pa.Table.from_pylist([row])
