"""A language's view says what sets it apart from the model's other languages. None of it is shown to be a cause."""

from collections import defaultdict
from collections.abc import Iterator

from duckdb import DuckDBPyConnection
from fontTools.unicodedata import script_name

from glottoscope.languages import base_language
from glottoscope.report.resource_wording import FAR, change_in, is_fineweb
from glottoscope.report.shown import of_shown
from glottoscope.warehouse.rows import Row, grouped, rows
from glottoscope.warehouse.wording import count, percent

_MOST_LOST = 0.1  # of a language's characters in unknown tokens, or of its responses truncated
# With few items a score is often far from the line by chance, so the line must also lie outside the score's interval.
_FAR_FROM_EXPECTED = f"""
    select resource_residuals.* from resource_residuals join language_scores using (model, dataset, metric, language)
    qualify {FAR} and expected not between value_low and value_high order by dataset, metric
"""
_PROFILES = """
    select
        *,
        median(amount) over model_rows as median_amount,
        median(premium) filter (language != 'en') over model_rows as median_premium,
        median(mexa_max) filter (language != 'en') over model_rows as median_mexa,
        count(script) over model_rows as n_with_script,
        count(script) over (partition by model, script) as n_in_script,
        count(*) over (partition by model, split_part(language, '-', 1)) as n_scripts
    from language_profile window model_rows as (partition by model)
"""


def standing_out(connection: DuckDBPyConnection) -> dict[tuple[str, str], list[str]]:
    """Returns plain sentences by model and language."""
    has_documents = is_fineweb(connection)
    query = f"from fidelity_by_language where truncated_share > {_MOST_LOST} order by dataset"
    truncated = grouped(rows(connection, of_shown(query)), "model", "language")
    found = defaultdict(list)
    for row in rows(connection, of_shown(_FAR_FROM_EXPECTED)):
        found[row["model"], row["language"]].append(
            f"On {row['dataset']}, it is far from what its amount of text predicts: "
            f"{change_in(row['metric'], row['residual'])}."
        )
    for row in rows(connection, of_shown(_PROFILES)):
        own = found[row["model"], row["language"]]
        own += [*_text(row, has_documents), *_tokenizer(row), *_script(row), *_alignment(row)]
        own += [
            f"On {answers['dataset']}, {percent(answers['truncated_share'])}% of its responses"
            f"{', in all its scripts,' * (row['n_scripts'] > 1)} ended at the token limit."
            for answers in truncated.get((row["model"], base_language(row["language"])), [])
        ]
    return {key: sentences for key, sentences in found.items() if sentences}


def _text(row: Row, has_documents: bool) -> Iterator[str]:
    amount, median = row["amount"], row["median_amount"]
    if amount is None:
        if has_documents and base_language(row["language"]) != "en":
            yield "FineWeb-2 lists no text for this language in this script."
    elif amount <= median / 10 and has_documents:
        yield (
            f"It has little text: {count(round(amount))} documents in FineWeb-2, where the median language here has "
            f"{count(round(median))}."
        )
    elif amount <= median / 10:
        yield f"It has little text: {percent(amount / median)}% of the median language's, by the study's own amounts."


def _tokenizer(row: Row) -> Iterator[str]:
    if (row["unknown_share"] or 0) > _MOST_LOST:
        yield f"The tokenizer lacks {percent(row['unknown_share'])}% of its characters."
    elif row["premium"] and row["median_premium"] and row["premium"] >= 1.5 * max(row["median_premium"], 1):
        yield (
            f"It is expensive: it takes {row['premium']:.1f} times the subwords of English, where the median language "
            f"here takes {row['median_premium']:.1f}."
        )


def _script(row: Row) -> Iterator[str]:
    if row["script"] is None:
        return
    name = script_name(row["script"], row["script"])
    n = row["n_in_script"]
    if n <= min(3, row["n_with_script"] / 10):
        yield f"It is {'the only language' if n == 1 else f'one of only {n} languages'} here in the {name} script."
    elif row["language"].endswith(f"-{row['script']}") and row["n_scripts"] > 1:
        yield f"It is written here in the {name} script, which is not its usual one."


def _alignment(row: Row) -> Iterator[str]:
    if row["mexa_max"] is not None and row["mexa_max"] < (row["median_mexa"] or 0) / 2:
        yield (
            f"It lines up poorly with English: {percent(row['mexa_max'])}% of its sentences do at the best layer, "
            f"against {percent(row['median_mexa'])}% in the median language here."
        )
