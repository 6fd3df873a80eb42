"""Relatives often share a script and much spelling, which may carry an answer over with no help from the genus."""

from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from glottoscope.statistics.bootstrap import ratio
from glottoscope.statistics.grids import Grid, as_table, membership

_GRAM = 4
# A mean over this many questions is far more exact than the excess that it is set beside.
_MOST_QUESTIONS = 100
_SCHEMA = pa.schema(
    dict.fromkeys(("model", "dataset", "code_a", "code_b", "shared_script"), pa.string()) | {"overlap": pa.float64()}
)


def spelling_by_pair(prompts: pd.DataFrame) -> pa.Table:
    """Returns, for each model, data set and pair of codes, the script that they share and their prompts' overlap.

    `prompts` has a row for each verdict, with its code's `script` and its `prompt`. Either may be null.
    """
    tables = [_SCHEMA.empty_table()]
    for (dataset, model), own in prompts.groupby(["dataset", "model"]):
        of_code = own.drop_duplicates("prompt_code").sort_values("prompt_code")
        codes, scripts = pd.Index(of_code["prompt_code"]), of_code["script"].astype("str").fillna("").to_numpy(str)
        a, b = np.triu_indices(len(codes), 1)
        rows = {
            "code_a": codes[a],
            "code_b": codes[b],
            "shared_script": np.where((scripts[a] == scripts[b]) & (scripts[a] != ""), scripts[a], None),
            "overlap": _mean_overlap(own.dropna(subset="prompt"), codes)[a, b].round(9),
        }
        tables.append(as_table(pd.DataFrame(rows | {"model": model, "dataset": dataset}), _SCHEMA))
    return pa.concat_tables(tables)


def shared_spelling(
    spelling: pd.DataFrame, model: str, dataset: str, grid: Grid
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Returns the overlap of the grid's languages, and a matrix for each script that is 1 where both are written in it.

    Each is (languages, languages). As with its verdicts, a language with several codes has their mean. Codes without
    prompts have an overlap of 0.
    """
    own = spelling[(spelling["model"] == model) & (spelling["dataset"] == dataset)]
    a, b = (pd.Index(grid.codes).get_indexer(own[name]) for name in ("code_a", "code_b"))
    is_kept = (a >= 0) & (b >= 0)
    own, a, b = own[is_kept], a[is_kept], b[is_kept]
    _, members = membership(grid.languages)
    means = ratio(members, members.sum(axis=1, keepdims=True))

    def by_language(values: pd.Series) -> np.ndarray:
        by_code = np.zeros((len(grid.codes), len(grid.codes)))
        by_code[a, b] = by_code[b, a] = values.to_numpy(float, na_value=0)
        return means @ by_code @ means.T

    scripts = sorted(own["shared_script"].dropna().unique())
    return by_language(own["overlap"]), [by_language(own["shared_script"] == script) for script in scripts]


def _mean_overlap(prompts: pd.DataFrame, codes: pd.Index) -> np.ndarray:
    """Returns the mean of `_overlap` over evenly spaced questions, shaped (codes, codes). It is NaN without prompts."""
    questions = sorted(prompts["question_id"].unique())
    sampled = questions[:: 1 + (len(questions) - 1) // _MOST_QUESTIONS] if questions else []
    total, count = np.zeros((2, len(codes), len(codes)))
    for _, own in prompts[prompts["question_id"].isin(sampled)].sort_values("prompt_code").groupby("question_id"):
        places = np.ix_(*[codes.get_indexer(own["prompt_code"])] * 2)
        total[places] += _overlap(tuple(own["prompt"].tolist()))
        count[places] += 1
    return ratio(total, count)


@lru_cache(maxsize=_MOST_QUESTIONS)  # the next model was mostly asked the same
def _overlap(texts: tuple[str, ...]) -> np.ndarray:
    """Returns the cosine between the texts' sets of character 4-grams, whatever their case.

    A 4-gram that all the texts have, as those of an instruction in English, is left out.
    """
    grams = [{text[at : at + _GRAM] for at in range(len(text) - _GRAM + 1)} for text in map(str.casefold, texts)]
    common = set.intersection(*grams)
    grams = [own - common for own in grams]
    sizes = np.array([len(own) for own in grams])
    columns, distinct = pd.factorize(np.array([gram for own in grams for gram in own], dtype=object))
    rows = np.repeat(np.arange(len(texts)), sizes)
    has_gram = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(texts), len(distinct)))
    return np.nan_to_num(ratio((has_gram @ has_gram.T).toarray(), np.sqrt(np.outer(sizes, sizes))))
