"""The warnings and notes that the terminal and the report share."""

import json

import pytest

from glottoscope.report.contents import report_sections
from glottoscope.report.language_views import language_views
from glottoscope.warehouse.headline import headline
from glottoscope.warehouse.notices import answer_warnings, comparison_notes
from glottoscope.workspace.layout import Workspace
from tests.report.warehouses import add_conditions, replace_everywhere, saved


@pytest.mark.parametrize(
    ("cut_off", "length", "advice"),
    [
        (0, 6, ["`max_new_tokens` of the study, or of the source of starter under `questions` (now 6)."]),
        (0, 512, ["`max_new_tokens` of the source of starter under `questions` (now 512)."]),
        (0.2, 6, ["`max_reasoning_tokens`"]),
        (0.1, 6, ["`max_new_tokens`", "`max_reasoning_tokens`"]),
    ],
)
def test_the_warning_names_the_limit_that_was_met(warehouse, cut_off, length, advice):
    warehouse.execute(
        "update answer_headlines set n_languages_unfinished = if(model = 'decoder' and dataset = 'starter', 2, 0), "
        "max_unfinished_share = 0.5, unfinished_share = 0.2, cut_off_share = ?",
        [cut_off],
    )
    details = json.dumps({"max_new_tokens": {"starter": length, "other": 9}})
    warehouse.execute("update provenance set details = ? where asset = 'generations'", [details])
    (warning,) = answer_warnings(warehouse)
    assert "of decoder to starter were cut off before any answer, in 2 languages (up to 50%)" in warning
    raised = warning.split("Raise ")[1:]
    assert len(raised) == len(advice) and all(map(str.startswith, raised, advice))


def test_many_models_share_one_warning(warehouse):
    warehouse.execute("""
        delete from answer_headlines;
        insert into models by name select 'step-' || range as model, 'decoder' as kind from range(4);
        insert into answer_headlines by name
        select 'step-' || range as model, 'mgsm' as dataset, range + 1 as n_languages_unfinished,
            0.2 + range / 10 as max_unfinished_share, 0.2 as unfinished_share, 0 as cut_off_share
        from range(4)
    """)
    (warning,) = answer_warnings(warehouse)
    assert "of step-0, step-1, step-2, step-3 to mgsm" in warning
    assert "in 4 languages or fewer each (up to 50%)" in warning


def test_a_served_model_beside_a_local_one_is_said_to_be_measured_as_served(warehouse, tmp_path):
    assert comparison_notes(warehouse) == []
    add_conditions(warehouse)
    warehouse.execute("update models set kind = 'endpoint' where model = 'imported'")
    (note,) = comparison_notes(warehouse)
    assert "(imported) is measured as it is served" in note and "`options: {repetition_penalty: 1}`" in note
    with_note = {section.id for section in report_sections(warehouse) if note in section.blocks}
    assert with_note == {"summary", "overview", "conditions"}
    assert note in headline(Workspace.at(saved(warehouse, tmp_path / "results")))

    warehouse.execute("""update models set conditions = '{"options": {"repetition_penalty": 1}}'""")
    assert "penalty" not in comparison_notes(warehouse)[0]
    warehouse.execute("update models set kind = 'endpoint'")
    assert comparison_notes(warehouse) == []


def test_released_answers_to_sib200_are_said_to_have_had_another_wording(warehouse):
    replace_everywhere(warehouse, "starter", "sib200")
    warehouse.execute("update models set source = 'sib200-gpt-3.5' where model = 'imported'")
    (note,) = comparison_notes(warehouse)
    assert "SIB-200 (imported) were asked for in another wording" in note
    warehouse.execute("update models set kind = 'imported'")
    assert comparison_notes(warehouse) == []


def test_a_sampled_response_shows_its_stated_answer_as_text(warehouse):
    warehouse.execute("update responses set stated_answer = '<i>7', is_correct = false, own_verdict = true")
    view = " ".join(language_views(warehouse)["imported"]["de"].split())
    assert "Stated answer: <q><bdi>&lt;i&gt;7</bdi></q>. Scored wrong. By the gold answers it is correct." in view
