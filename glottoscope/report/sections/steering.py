"""These blocks set each steered entry beside its plain entry and its random control."""

from collections.abc import Iterator

import pyarrow as pa
from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Cell, Figure, Panels, Prose, Result, Table
from glottoscope.report.charts.steps import setting_lines
from glottoscope.report.queries import run
from glottoscope.report.shown import is_shown
from glottoscope.report.wording import ALL_LANGUAGES, cell, counted_cell
from glottoscope.warehouse.rows import Row, grouped, literal, natural_order, rows
from glottoscope.warehouse.steering import SIDES, STEERED, TESTED
from glottoscope.warehouse.steering_words import FIGURES, Trial, direction_in_words, trials
from glottoscope.warehouse.wording import ALPHA, count, percent

_SIDES = {"plain": "Plain", "steered": "Steered", "random": "Random"}
_MOST_RESPONSES = 12
_MOST_CHARACTERS = 300
_CURVES = pa.schema(
    dict.fromkeys(("sweep", "dataset", "among", "setting", "model", "side", "figure"), pa.string())
    | dict.fromkeys(("tag_value", "value"), pa.float64())
)


def steering_blocks(connection: DuckDBPyConnection) -> list[Block]:
    if not (found := trials(connection)):
        return []
    ordered = sorted(found, key=lambda trial: (natural_order(trial.entry["entry"]), trial.dataset))
    shown = [trial for trial in ordered if is_shown(trial.entry["entry"])]
    words: dict[str, list[str]] = {}
    for trial in ordered:
        words.setdefault(trial.entry["entry"], []).append(trial.text)
    caption = (
        "Steering is said to help only where faithful accuracy clearly rises, on the prompts that both entries have. "
        "English has no direction, so it is left out unless the entry is steered toward one other language."
    )
    return [
        Prose("steering-in-words", "What steering bought, and what it cost", caption, words),
        *(_by_language(connection, shown), _curves(ordered), _responses(connection, shown)),
    ]


def _panels(block_id: str, tables: dict[tuple[str, str], Table]) -> Panels:
    first = next(iter(tables.values()), None)
    return Panels(block_id, first.title if first else "", first.caption if first else "", ("entry", "dataset"), tables)


def _by_language(connection: DuckDBPyConnection, shown: list[Trial]) -> Panels:
    query = f"from language_differences where model in {STEERED} and outcome in ('better', 'worse')"
    clear = grouped(rows(connection, query), "model", "baseline", "dataset", "language", "metric")
    tables = {}
    for trial in shown:
        entry, plain = trial.entry["entry"], trial.entry["plain"]
        source = run(
            connection,
            f"from {SIDES}\nwhere entry = {literal(entry)} and dataset = {literal(trial.dataset)}\n"
            f"order by name, language, list_position({list(_SIDES)}, side)",
        )
        body = [
            [
                Cell(row["name"], language=row["language"]),
                Cell(_SIDES[row["side"]], row["model"]),
                *(
                    _share(row, name, clear.get((row["model"], plain, trial.dataset, row["language"], name)))
                    for name in TESTED
                ),
                *(cell(row[name], percent) for name in FIGURES if name not in TESTED),
                *(cell(row["unfinished_share"], percent), count(row["n_prompts"])),
            ]
            for row in source.table.to_pylist()
        ]
        tables[entry, trial.dataset] = Table(
            "",
            "Steered, plain and random in each language (%)",
            "Small print is the 95% interval and the number of responses that count. “Clearly” is beside the plain "
            f"entry, at q < {ALPHA}, which allows for the number of languages and not of entries. A language has "
            "no test where over a tenth of either entry's responses ran out of tokens before an answer.",
            source,
            ["Language", "Entry", *FIGURES.values(), "Out of tokens", "Prompts"],
            body,
            n_text_columns=2,
        )
    return _panels("steering-table", tables)


def _share(row: Row, name: str, clear: list[Row] | None) -> Cell | None:
    figure = counted_cell(row, name)
    if figure is None or not clear:
        return figure
    return Cell(figure.text, f"{figure.detail}\nclearly {'higher' if clear[0]['difference'] > 0 else 'lower'}")


def _responses(connection: DuckDBPyConnection, shown: list[Trial]) -> Panels:
    tables = {}
    for trial in shown:
        models = {side: _model(trial, side) for side in _SIDES if side in trial.totals}
        source = run(connection, _responses_query(trial, models))
        body = [
            [row["name"], _cut(row["prompt"]), *(_response(row, side) for side in models)]
            for row in source.table.to_pylist()
        ]
        tables[trial.entry["entry"], trial.dataset] = Table(
            "",
            "Responses with and without steering",
            f"Up to {_MOST_RESPONSES} prompts, drawn by lot from the languages in turn, with the first "
            f"{_MOST_CHARACTERS} characters of each text. The table `responses` has them all.",
            source,
            ["Language", "Prompt", *(f"{_SIDES[side]}: {model}" for side, model in models.items())],
            body,
            n_text_columns=2 + len(models),
        )
    return _panels("steering-responses", tables)


def _responses_query(trial: Trial, models: dict[str, str]) -> str:
    columns = {"response": "", "kind": "_kind", "answered": "_language", "is_correct": "_is_correct"}
    sides = ",\n".join(
        f"    any_value({column}) filter (model = {literal(model)}) as {side}{ending}"
        for side, model in models.items()
        for column, ending in columns.items()
    )
    languages = ", ".join(sorted({literal(row["language"].split("-")[0]) for row in trial.languages}))
    return (
        f"select name, prompt_code, question_id, min(prompt) as prompt,\n{sides}\n"
        "from responses join languages using (language)\n"
        "left join (select language as response_language, name as answered from languages) using (response_language)\n"
        f"where model in ({', '.join(map(literal, models.values()))}) and dataset = {literal(trial.dataset)}\n"
        f"    and language in ({languages})\n"
        "group by name, prompt_code, question_id having steered is not null\n"
        "order by row_number() over (partition by name order by md5(prompt_code || question_id)), md5(name)\n"
        f"limit {_MOST_RESPONSES}"
    )


def _cut(text: str | None) -> str | None:
    return text if text is None or len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"


def _response(row: Row, side: str) -> Cell | None:
    if row[side] is None:
        return None
    kind = row[f"{side}_language"] if row[f"{side}_kind"] == "answer" else (row[f"{side}_kind"] or "").replace("_", " ")
    verdict = {True: "right", False: "wrong"}.get(row[f"{side}_is_correct"])
    return Cell(_cut(row[side]) or "", ", ".join(filter(None, [kind, verdict])))


def _curves(found: list[Trial]) -> Figure:
    points = [point for setting in ("strength", "layer") for point in _points(found, setting)]
    return Figure(
        "steering-curves",
        "Steering over its strength or layer",
        "Entries that differ in one setting alone are joined. Fidelity is worth having only where faithful accuracy "
        "rises with it, and echoes and loops do not. The table above has the intervals.",
        Result(f"from {SIDES}", pa.Table.from_pylist(points, _CURVES)),
        ["sweep", "dataset", "among"],
        lambda: {"": setting_lines(list(FIGURES.values()))},
        exported_by=("sweep",),
    )


def _points(found: list[Trial], setting: str) -> Iterator[Row]:
    """Yields the points of each curve over one setting. A curve needs a plain entry, which says whose it is."""
    fixed = "layer" if setting == "strength" else "strength"
    entries = [trial.entry | {"dataset": trial.dataset, "trial": trial} for trial in found if trial.entry["plain"]]
    for (plain, toward, value, _), curve in grouped(entries, "plain", "toward", fixed, "dataset").items():
        if len({entry[setting] for entry in curve}) < 2:
            continue
        sweep = f"By {setting} at {fixed} {value:g}: {plain} {direction_in_words(toward)}"
        for entry in curve:
            trial = entry["trial"]
            totals = [total | {"side": side, "name": ALL_LANGUAGES} for side, total in trial.totals.items()]
            place = {
                "sweep": sweep,
                "dataset": trial.dataset,
                "setting": setting.capitalize(),
                "tag_value": entry[setting],
            }
            yield from (
                place
                | {"among": row["name"], "model": _model(trial, row["side"]), "side": row["side"]}
                | {"figure": title, "value": row[name]}
                for row in [*totals, *trial.languages]
                for name, title in FIGURES.items()
                if row[name] is not None
            )


def _model(trial: Trial, side: str) -> str:
    return str(trial.entry[{"plain": "plain", "steered": "entry", "random": "control"}[side]])
