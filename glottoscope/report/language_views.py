"""What a language opens in the page: its figures, its nearest neighbours and real responses."""

from collections import defaultdict

from duckdb import DuckDBPyConnection

from glottoscope.report.language_scores import FIXED_CHOICES, POOLED_KEYS, PROFILES
from glottoscope.report.profile_figures import FIGURES, profile_cell
from glottoscope.report.samples import MOST_PER_OUTCOME, responses_query, sampled_responses
from glottoscope.report.sections.languages import POOLED
from glottoscope.report.shown import of_shown
from glottoscope.report.standing_out import standing_out
from glottoscope.report.templating import template
from glottoscope.report.wording import counted_cell, script_title, two_decimals
from glottoscope.warehouse.rows import Row, grouped, literal, rows
from glottoscope.warehouse.wording import METRICS, SHARES, count, percent

_N_NEIGHBOURS = 5
_MEASURES = {
    "sentence": "By sentence vectors (centred cosine, median over layers)",
    "word": "By word vectors (centred cosine, median over layers)",
    "rankc": "By fact rankings (RankC)",
    "syntax": "By syntax in URIEL, whatever the model (distance)",
}
_NEIGHBOURS = f"""
    with pairs as (
        select model, unit as measure, language_a, language_b, median(centered_cosine) as value
        from language_similarity group by all
        union all
        select model, 'rankc', language_a, language_b, rankc from fact_consistency
        union all
        select a.model, 'syntax', language_a, language_b, distance from typological_distances
        join language_profile as a on language_a = a.language
        join language_profile as b on language_b = b.language and a.model = b.model
        where feature_set = 'syntax' and n_features >= 30  -- as in language_profile
    ), nearest as (
        select *, row_number() over (
            partition by model, measure, language_a order by if(measure = 'syntax', value, -value), language_b
        ) as rank
        from pairs where value is not null and language_a != language_b qualify rank <= {_N_NEIGHBOURS}
    )
    select nearest.*, name, genus from nearest join languages on language_b = language order by rank
"""
_ANSWERS = f"""
    select * replace (coalesce(key, language) as key)
    from fidelity_by_language left join {POOLED_KEYS} using (model, dataset, language) order by dataset
"""
_FAVOURITES = f"""
    select model, dataset, language, choice, count(*) / sum(count(*)) over own as share
    from ranked_answers where dataset in ({FIXED_CHOICES})
    group by model, dataset, language, choice window own as (partition by model, dataset, language)
    qualify row_number() over (own order by count(*) desc, choice) = 1 and choice is not null order by dataset
"""


def language_views(connection: DuckDBPyConnection) -> dict[str, dict[str, str]]:
    """Returns the HTML of each language's view, by model and language."""
    neighbours = grouped(rows(connection, of_shown(_NEIGHBOURS)), "model", "language_a", "measure")
    answers = grouped(rows(connection, of_shown(_ANSWERS)), "model", "language")
    favourites = grouped(rows(connection, of_shown(_FAVOURITES)), "model", "language")
    observations = standing_out(connection)
    samples = sampled_responses(connection)
    query = f"from {PROFILES} left join (select model, is_untrained from models) using (model) order by language"
    profiles = rows(connection, of_shown(query))
    views: dict[str, dict[str, str]] = defaultdict(dict)
    for row in profiles:
        model, language = row["model"], row["language"]
        asked = language.split("-")[0]  # answers keep the plain key, whatever their script
        views[model][language] = template("language.html").render(
            profile=row,
            observations=observations.get((model, language), []),
            script=script_title(row["script"]) if row["script"] else "unknown, or several",
            figures=_figures(row, answers.get((model, asked), [])),
            has_twin=any(own["key"] != language for own in answers.get((model, asked), [])),
            favourites=favourites.get((model, language), []),
            ranked_query=f"from ranked_answers where model = {literal(model)} and language = {literal(language)}",
            percent=percent,
            neighbours={
                title: found
                for measure, title in _MEASURES.items()
                if (found := neighbours.get((model, language, measure)))
            },
            outcomes=grouped(samples.get((model, asked), []), "dataset"),
            was_asked=(model, asked) in answers,
            most_per_outcome=MOST_PER_OUTCOME,
            figures_query=f"from language_profile where model = {literal(model)} and language = {literal(language)}",
            responses_query=responses_query(model, asked),
            count=count,
            two_decimals=two_decimals,
        )
    return dict(views)


def _heading(answers: Row) -> str:
    scripts = ", all scripts" * answers["key"].endswith("-all")
    return f"More on {answers['dataset']}{scripts} ({count(answers['n_prompts'])} prompts)"


def _figures(profile: Row, answers: list[Row]) -> dict[str, Row]:
    """Returns a language's figures under their headings, without those that are undefined or set side by side."""
    groups = {
        _heading(row): {
            f"{title} (%)": counted_cell(row, name) for name, title in SHARES.items() if name not in METRICS
        }
        for row in answers
    }
    groups["Other figures" if answers else "Figures"] = {
        figure.heading: profile_cell(profile, name)
        for name, figure in FIGURES.items()
        if name not in (*POOLED, *METRICS)
    }
    defined = {heading: {name: cell for name, cell in cells.items() if cell} for heading, cells in groups.items()}
    return {heading: cells for heading, cells in defined.items() if cells}
