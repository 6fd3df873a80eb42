"""What the report says of guessing, of differences in single languages, and of what a data set asks."""

import numpy as np
import pandas as pd
import pytest
from duckdb import connect

from glottoscope.corpora.catalogue import catalogue
from glottoscope.report.descriptions import descriptions
from glottoscope.report.findings import findings
from glottoscope.report.sentences import sentences
from glottoscope.warehouse.guessing import guessers
from tests.report.warehouses import add_scores

DIFFERENCES = "Differences in single languages"


@pytest.fixture
def planted(warehouse):
    add_scores(warehouse)
    return warehouse


def found(connection):
    return {finding.topic: finding.text for finding in findings(connection)}


def test_a_model_that_guesses_in_205_languages_is_rarely_called_better():
    def is_called_better(chances, is_untrained=False):
        value = generator.binomial(204, chances) / 204
        scores = pd.DataFrame({"model": "m", "dataset": "d", "metric": "accuracy", "value": value, "n_items": 204})
        connection.register("language_scores", scores.assign(guess=0.25))
        connection.register("models", pd.DataFrame({"model": ["m"], "is_untrained": [is_untrained]}))
        return not guessers(connection)

    generator, connection = np.random.default_rng(0), connect()
    assert sum(is_called_better([0.25] * 205) for _ in range(300)) <= 0.07 * 300
    assert is_called_better([0.5] + [0.25] * 204)
    assert is_called_better([0.33] * 60 + [0.25] * 145)
    assert not is_called_better([0.5] * 205, is_untrained=True)


@pytest.mark.parametrize("is_untrained", [True, False])
def test_a_model_that_only_guesses_is_credited_with_nothing(planted, is_untrained):
    planted.execute("update models set is_untrained = ? where model = 'decoder'", [is_untrained])
    said = found(planted)
    assert "encoder gets 51.0% and is above guessing in 2 of 3 languages" in said["Ranked questions"]
    assert ("decoder is not clearly above guessing" in said["Ranked questions"]) != is_untrained
    assert "for encoder on topics" in said["Knowledge shared by relatives"]
    assert "decoder" not in said["Knowledge shared by relatives"] + said["The weakest languages"]
    assert ("In English, decoder is clearly worse than encoder" in said[DIFFERENCES]) != is_untrained
    (paragraph,) = (own for own in sentences(planted)["decoder"] if own.startswith("topics: "))
    assert "Guessing gets 25.0%, and there is no clear evidence that it does better" in paragraph
    assert "carry over" not in paragraph


def test_a_clear_difference_in_one_language_is_a_finding(planted):
    assert found(planted)[DIFFERENCES] == (
        "In Arabic, imported is clearly better than decoder on starter: its accuracy is 72.1% against 20.0% "
        "(q < 0.001)."
    )
    assert "Beside decoder, its accuracy is clearly better in Arabic." in " ".join(sentences(planted)["imported"])
    # The study has two comparisons, and either could have given a q of 0.04.
    planted.execute("update language_differences set q = 0.04 where language = 'ar'")
    assert DIFFERENCES not in found(planted)


def test_no_language_is_called_weakest_where_most_have_few_answers(planted):
    assert "Marathi" in found(planted)["The weakest languages"]
    planted.execute("update language_scores set n = 14 where language not in ('ar', 'mr')")
    said = found(planted)
    assert "The weakest languages" not in said and "as few as 14 questions" in said["Ranked questions"]


def test_the_catalogue_says_what_a_data_set_asks(warehouse):
    assert descriptions(warehouse)["starter"]
    warehouse.execute("""
        update models set source = 'mine.csv, sib200-gpt-4' where model = 'imported';
        update answer_headlines set dataset = 'sib200' where model = 'imported';
        update provenance set details = '{"descriptions": {"mine": "Name the capital."}}' where asset = 'questions';
    """)
    said = descriptions(warehouse)
    assert (said["sib200"], said["mine"]) == (catalogue()["sib200-gpt-4"].description, "Name the capital.")
