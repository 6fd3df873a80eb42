"""What the terminal and the report both say about the answers' figures, in the same words."""

import json
from collections import defaultdict
from collections.abc import Iterator

from duckdb import DuckDBPyConnection

# More models than this, such as a run's checkpoints, share one warning about their token limit.
_MOST_APART = 3
_UNFINISHED = """
    select
        model, dataset, n_languages_unfinished, max_unfinished_share, models.kind = 'imported',
        cut_off_share > 0, unfinished_share > cut_off_share, details, settings
    from answer_headlines join models using (model)
    left join (select model, details, settings from provenance where asset = 'generations') using (model)
    where n_languages_unfinished > 0 and max_unfinished_share > 0 order by model, dataset
"""
_DISPUTED = """
    select model, dataset, count(*) over own, name, imported_accuracy, own_accuracy, n_compared
    from verdict_agreement join languages using (language) where is_disputed
    window own as (partition by model, dataset)
    qualify row_number() over (own order by abs(imported_accuracy - own_accuracy) desc, language) = 1
    order by model, dataset
"""
# Each model that answered a data set, beside each other one that did.
_SIDE_BY_SIDE = """
    with answered as (from fidelity_by_model join models using (model))
    select {columns} from answered as a join answered as b using (dataset) where {condition} order by all
"""
_SERVED = _SIDE_BY_SIDE.format(
    columns="distinct a.model, json_exists(a.conditions, '$.options.repetition_penalty')",
    condition="a.kind = 'endpoint' and b.kind in ('decoder', 'encoder-decoder')",
)
_RELEASED = _SIDE_BY_SIDE.format(
    columns="distinct a.model",
    condition="a.kind = 'imported' and contains(a.source, 'sib200-gpt-') and b.kind != 'imported'",
)


def answer_warnings(connection: DuckDBPyConnection) -> list[str]:
    """Returns the warnings to open with: each names a figure that may be too low or wrong, and what to do."""
    return [*_unfinished(connection), *_disputed(connection)]


def comparison_notes(connection: DuckDBPyConnection) -> list[str]:
    """Returns what differs between models that stand side by side, apart from the models themselves."""
    return [*_served(connection), *_other_wording(connection)]


def _languages(n: int) -> str:
    return f"{n} language{'s' * (n > 1)}"


def _unfinished(connection: DuckDBPyConnection) -> Iterator[str]:
    alike: dict[tuple[str, str], list[tuple[str, int, float]]] = defaultdict(list)
    for model, dataset, n_languages, share, *causes in connection.sql(_UNFINISHED).fetchall():
        alike[dataset, _advice(dataset, *causes)].append((model, n_languages, share))
    for (dataset, advice), found in alike.items():
        cases = [(model, _languages(n_languages), share) for model, n_languages, share in found]
        if len(found) > _MOST_APART:
            models, counts, shares = zip(*found, strict=True)
            cases = [(", ".join(models), f"{_languages(max(counts))} or fewer each", max(shares))]
        for whose, where, share in cases:
            yield (
                f"Over a tenth of the responses of {whose} to {dataset} were cut off before any answer, in {where} "
                f"(up to {share:.0%}). {advice}"
            )


def _advice(
    dataset: str, is_imported: bool, in_reasoning: bool, in_working: bool, details: str | None, settings: str | None
) -> str:
    """Says how the responses that met the token limit count, and which limit to raise."""
    said = []
    if in_working:
        said.append("A response that was truncated before its answer counts as wrong.")
        if not is_imported:
            said.append(_longer_answers(dataset, details, settings))
    if in_reasoning:
        said.append("Fidelity and accuracy leave out a response that was cut off in its reasoning.")
        if not is_imported:
            said.append("Raise `max_reasoning_tokens` and run again: only those responses are made again.")
    if is_imported:
        said.append("Raise the token limit of the tool that made the answer files.")
    return " ".join(said)


def _longer_answers(dataset: str, details: str | None, settings: str | None) -> str:
    """Says where to raise the length of answers. A source's own length wins over the study's."""
    of_study = json.loads(settings or "{}").get("max_new_tokens")
    length = json.loads(details or "{}").get("max_new_tokens", {}).get(dataset, of_study)
    place = f"{'of the study, or ' * (length == of_study)}of the source of {dataset} under `questions`"
    return f"Raise `max_new_tokens` {place}{f' (now {length})' if length else ''}."


def _disputed(connection: DuckDBPyConnection) -> Iterator[str]:
    for model, dataset, n_languages, name, imported, own, n in connection.sql(_DISPUTED).fetchall():
        yield (
            f"The imported verdicts of {model} on {dataset} give an accuracy over 2 points from Glottoscope's own, "
            f"in {_languages(n_languages)}. They differ most in {name}: {imported:.1%} imported, and {own:.1%} by the "
            f"gold answers, of {n:,} responses. The imported verdicts stand unless the source has `rescore: true`. "
            "The report shows the responses under Checks."
        )


def _served(connection: DuckDBPyConnection) -> Iterator[str]:
    if served := connection.sql(_SERVED).fetchall():
        note = (
            f"A served model ({', '.join(model for model, _ in served)}) is measured as it is served. Its server "
            "may decode in another way than a local model does, and that is part of any difference between them."
        )
        if not all(has_own_penalty for _, has_own_penalty in served):
            note += " vLLM applies a checkpoint's repetition penalty: `options: {repetition_penalty: 1}` turns it off."
        yield note


def _other_wording(connection: DuckDBPyConnection) -> Iterator[str]:
    if released := connection.sql(_RELEASED).fetchall():
        yield (
            f"The released answers to SIB-200 ({', '.join(model for (model,) in released)}) were asked for in another "
            "wording than Glottoscope's instruction. The sentences and topics are the same, but the wording is part "
            "of any difference from the models that were asked here."
        )
