"""This section shows whether what is inside a model goes with how it answers."""

import altair as alt
from duckdb import DuckDBPyConnection

from glottoscope.report.blocks import Block, Figure, Section
from glottoscope.report.charts.dots import correlations
from glottoscope.report.charts.lines import Correlation, r_lines
from glottoscope.report.charts.look import ROWS, p_tip, tip
from glottoscope.report.profile_figures import FIGURES
from glottoscope.report.queries import distinct, run_shown
from glottoscope.report.sections.atlas import profile_scatter
from glottoscope.warehouse.wording import ALPHA

_PREDICTORS = ("mexa_max", "information_parity", "premium", "syntax_distance", "genealogy_distance")
_ALONE, _BEYOND = "Alone", "Allowing for the amount of text"


def link_section(connection: DuckDBPyConnection) -> Section:
    outcomes = ("accuracy", "fact_accuracy", "language_fidelity")
    points = profile_scatter(
        connection,
        "outcome-scatter",
        "Answers against a language's other figures",
        "A point for each language but English, over all of the model's question sets together. It does not "
        "allow for the amount of text, as the chart above does.",
        [(x, y) for x in _PREDICTORS[:4] for y in outcomes],
    )
    blocks: list[Block] = [_geometry(connection), _profile(connection), points]
    return Section("links", "Links", blocks)


def _geometry(connection: DuckDBPyConnection) -> Figure:
    query = f"""
        select *, q_partial < {ALPHA} and r_partial > 0 as r_partial_is_significant from geometry_links
        qualify count(r_partial) over (partition by model, behaviour) > 0 order by all
    """
    found = run_shown(connection, query)
    r = Correlation("r_partial", "Partial r", f"q < {ALPHA}", [p_tip("q_partial", "q"), tip("r", "Raw r", ".3f")])
    return Figure(
        "geometry-links",
        "Do languages with close vectors behave alike?",
        "Positive r means that two languages whose centred sentence vectors are closer show more of the behaviour. "
        "q is from a one-sided test over languages, corrected over the layers of each line and not over the lines.",
        found,
        ["behaviour"],
        lambda: {"": r_lines(alt.Chart(ROWS), distinct(found, "model"), r, "model")},
        exported_by=("behaviour",),
    )


def _profile(connection: DuckDBPyConnection) -> Figure:
    # Languages far from English have less text, so a distance is never shown without that control.
    query = f"""
        select model, dataset, outcome, figure, '{_ALONE}' as reading, r, r_low as low, r_high as high, n_languages
        from profile_correlations where r is not null and (r_partial is not null or not suffix(figure, '_distance'))
        union all
        select model, dataset, outcome, figure, '{_BEYOND}', r_partial, r_partial_low, r_partial_high,
            n_languages_partial
        from profile_correlations where r_partial is not null order by all
    """
    names = {"amount": "Amount of text"} | {name: FIGURES[name].title for name in _PREDICTORS}
    names["is_latin_script"] = "Written in the Latin script"
    return Figure(
        "profile-correlations",
        "Which languages are answered well?",
        "The rank correlation of each figure with the outcome, over the languages other than English: alone, and once "
        "the amount of text in each language is allowed for. Lines are 95% intervals over whole genera, not corrected "
        "for their number. A dot shows no link if its line reaches 0, or if it has none, which means that too few "
        "genera differ. Genus fidelity leaves out the Germanic languages, for which an English answer counts. The "
        "figures go together, and the amounts are inexact, so none is shown to be a cause.",
        run_shown(connection, query),
        ["model", "dataset", "outcome"],
        lambda: {"": correlations("figure", names, [_ALONE, _BEYOND], [tip("n_languages", "Languages", ",")])},
        exported_by=("outcome",),
    )
