"""What the report and the terminal say of steering, on planted answers."""

import json

import numpy as np
import pandas as pd
import pytest

from glottoscope.report.findings import findings
from glottoscope.report.sections.conditions import conditions_section
from glottoscope.report.sentences import sentences
from glottoscope.report.side_by_side import side_by_side
from glottoscope.warehouse.headline import headline
from glottoscope.workspace.layout import Workspace
from tests.report.pages import drawn, marks
from tests.report.warehouses import keep_only, saved
from tests.warehouse.scored_items import items, score

N, LANGUAGES = 40, ["de", "en", "fr"]
STEER = {"toward": "prompt", "layer": 3, "strength": 1.0}
# Of 40 responses: how many are in the language, right, both, and loops.
PLAIN, NONSENSE, USEFUL, IDLE = (10, 24, 8, 0), (36, 4, 4, 0), (36, 26, 24, 0), (36, 24, 10, 0)


def plant(connection, entries, has_gold=True, unfinished=()):
    """`entries` has each model's `steer` and counts. In English, all are as the plain one."""
    keep_only(connection)
    connection.execute("delete from models; delete from analyses")
    counts = np.array([[PLAIN if code == "en" else own for code in LANGUAGES] for _, own in entries.values()])
    same, right, both, loop = np.moveaxis(np.arange(N) < counts[..., None], 2, 0)
    shares = {"language_fidelity": same} | ({"accuracy": right, "faithful_accuracy": both} if has_gold else {})
    found = pd.concat(items([*entries], LANGUAGES, own, metric, "quiz") for metric, own in shares.items())
    score(connection, found, {model: {} for model in entries}, unfinished=unfinished)
    for model, (steer, _) in entries.items():
        connection.execute(
            "insert into models (model, source, kind, conditions) values (?, 'm', 'decoder', ?)",
            [model, json.dumps({"steer": steer} if steer else {})],
        )
    answers = items([*entries], LANGUAGES, right, "accuracy", "quiz").assign(is_loop=loop.ravel())
    connection.register("answers", answers).execute(f"""
        insert into analyses by name select model, 'answers' as analysis, 'published' as status from models;
        insert into responses by name
            select model, dataset, language, prompt_code, item_id as question_id, 'Why?' as prompt,
                '<b>' || model as response, if(is_loop, 'loop', 'answer') as kind,
                if({has_gold}, part = 1, null) as is_correct
            from answers;
        insert into fidelity_by_language by name
            select model, dataset, language, count(*) as n_prompts, 0 as echo_share, avg(is_loop::int) as loop_share
            from answers group by all;
        insert into answer_headlines by name
            select model, dataset, 'answered' as kind, 120 as n_prompts, 120 as n_language_fidelity, 40 as n_questions,
                avg(value) as language_fidelity
            from language_scores where metric = 'language_fidelity' group by all;
        insert into fidelity_by_model by name select model, dataset, n_prompts from answer_headlines;
    """).unregister("answers")
    return findings(connection)[0].text


def three(counts, control=PLAIN):
    return {"plain": (None, PLAIN), "steered": (STEER, counts), "random": (STEER | {"toward": "random"}, control)}


def test_fidelity_bought_with_nonsense_is_never_called_better_anywhere(warehouse, tmp_path):
    text = plant(warehouse, three(NONSENSE, (12, 20, 8, 2)))
    assert text == (
        "The entry steered is steered toward the prompt's language, at layer 3 with strength 1. "
        "On quiz, in 2 languages and beside plain, "
        "language fidelity goes from 25.0% to 90.0% (with a random direction: 30.0%), accuracy from "
        "60.0% to 10.0% (random: 50.0%), faithful accuracy from 20.0% to 10.0% (random: 20.0%), echoes from 0.0% to "
        "0.0% (random: 0.0%) and loops from 0.0% to 0.0% (random: 5.0%). Faithful accuracy does not clearly rise. "
        "The fidelity was bought with nonsense: accuracy clearly falls in French and German."
    )
    assert warehouse.sql("from language_differences where model = 'steered' and outcome = 'better'").fetchall()
    assert sentences(warehouse)["steered"] == [text]
    assert not any("for steered" in finding.text for finding in findings(warehouse))
    tables = [block for block in conditions_section(warehouse).blocks if hasattr(block, "rows")]
    terminal = headline(Workspace(saved(warehouse, tmp_path / "results")))
    assert text in terminal
    for said in (terminal, str(findings(warehouse)), side_by_side(warehouse)["de"], *(str(own.rows) for own in tables)):
        assert "clearly better" not in said and "helps" not in said


@pytest.mark.parametrize(
    ("entries", "options", "ending"),
    [
        (three(USEFUL), {}, "Steering helps in French and German: faithful accuracy clearly rises."),
        (three(USEFUL, USEFUL), {}, "But it also rises with a random direction, in French and German."),
        (three(IDLE), {}, "does not clearly rise. More fidelity alone does not show that the responses make sense."),
        (three((36, 24, 10, 8)), {}, "bought with nonsense: more responses echo or loop."),
        (three((10, 24, 8, 8)), {}, "Steering has a cost: more responses echo or loop."),
        (three(IDLE), {"has_gold": False}, "nonsense by: add gold `answers` to the questions, or a `judge`."),
        (
            three(NONSENSE),
            {"unfinished": [("steered", "quiz", code) for code in LANGUAGES]},
            "Nothing is tested in 2 languages, where too many responses ran out of tokens. The fidelity was bought "
            "with nonsense: of the responses that did not run out of tokens, 10.0% are right, against 60.0% without "
            "steering.",
        ),
        (
            three(USEFUL) | {"random": (STEER | {"toward": "random", "layer": 2}, PLAIN)},
            {},
            "There is no random control to tell by: add an entry with `toward: random` at this layer and strength. "
            "The report's section Conditions has 1 more trial of steering. Faithful accuracy clearly rises in none of "
            "those.",
        ),
    ],
)
def test_the_verdict_follows_faithful_accuracy_and_names_what_is_lacking(warehouse, entries, options, ending):
    assert plant(warehouse, entries, **options).endswith(ending)


def test_a_steered_entry_alone_has_nothing_to_tell_by(warehouse):
    text = plant(warehouse, {"steered": (STEER, USEFUL)})
    assert "language fidelity is at 90.0%, accuracy at 65.0%" in text and "There is no plain entry" in text
    assert "helps" not in text


def test_the_page_sets_the_three_side_by_side_and_draws_the_strengths(warehouse, visit):
    plant(warehouse, three(NONSENSE) | {"mild": (STEER | {"strength": 0.5}, USEFUL)})
    page = visit(warehouse, "#steering-table.entry=steered")
    points = marks(drawn(page, "steering-curves"), "symbol")
    assert {(own["side"], own["tag_value"], own["value"]) for own in points if own["figure"] == "Accuracy"} == {
        *(("steered", 0.5, 0.65), ("steered", 1, 0.1), ("random", 1, 0.6), ("plain", 0.5, 0.6))
    }
    rows = [" ".join(row.split()) for row in page.locator("#steering-table tbody tr:visible").all_inner_texts()]
    assert [row.split()[:4] for row in rows[:3]] == [
        *(["French", "Plain", "plain", "25.0"], ["French", "Steered", "steered", "90.0"]),
        ["French", "Random", "random", "25.0"],
    ]
    assert len(rows) == 6 and "clearly higher 10.0" in rows[1] and "clearly lower" in rows[1]
    assert "<b>mild" in page.locator("#steering-responses").inner_text()
