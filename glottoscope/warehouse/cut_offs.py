"""The warning that the terminal and the report open with when many responses ran out of tokens."""

from duckdb import DuckDBPyConnection

_CUT_OFF = """
    select model, dataset, n_languages_cut_off, max_cut_off_share, kind = 'imported'
    from answer_headlines join models using (model) where n_languages_cut_off > 0 order by all
"""


def cut_off_warnings(connection: DuckDBPyConnection) -> list[str]:
    return [
        f"Over a tenth of the responses of {model} to {dataset} were cut off before any answer, in "
        f"{n_languages} language{'s' * (n_languages > 1)} (up to {share:.0%}). Fidelity and accuracy leave them out. "
        + (
            "Raise the token limit of the tool that made the answer files."
            if is_imported
            else "Raise `max_reasoning_tokens` and run again: only those responses are made again."
        )
        for model, dataset, n_languages, share, is_imported in connection.sql(_CUT_OFF).fetchall()
    ]
