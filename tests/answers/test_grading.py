"""Verdicts by gold answers, from the response's text to its row, on model-written cases and made-up answerers."""

import csv
import random
from pathlib import Path

import pyarrow as pa
import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from glottoscope.answers.grading.gold import GoldQuestion
from glottoscope.answers.grading.judges import EndpointJudge
from glottoscope.answers.grading.verdicts import judge_answers
from glottoscope.answers.language.identification import identify
from glottoscope.answers.language.identifiers import Cld2
from glottoscope.answers.schemas import GENERATIONS
from glottoscope.corpora.questions import read_questions
from glottoscope.languages import find_language
from glottoscope.notes import Notes
from tests.answers.mock_server import completion, passing_judge
from tests.answers.rows import questions


def read_cases(name):
    with (Path(__file__).parent / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


CASES = [*read_cases("scoring.csv"), *read_cases("readings.csv")]
SUM = {"prompt_code": "en", "language": "en", "prompt": "Mia has 20 plums and eats 5, then 3. How many are left?"}
SUM |= {"gold_answers": ["12"]}


def graded(asked, responses, journal=None, judge=None, **generation):
    rows = [row | {"response": text} | generation for row, text in zip(asked.to_pylist(), responses, strict=True)]
    answers = pa.Table.from_pylist(rows, GENERATIONS)
    readings = identify(answers, asked, Cld2, Notes())
    return judge_answers(answers, readings, asked, judge, 0, journal, Notes()).to_pylist()


def grade_one(question, response, **more):
    return graded(questions(question), [response], **more)[0]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_cases(case):
    question = {"prompt_code": case["language"], "language": find_language(case["language"]), "prompt": case["prompt"]}
    question |= {"gold_answers": case["answers"].split("|"), "choices": list(filter(None, case["choices"].split("|")))}
    assert grade_one(question, case["response"])["is_correct"] is (case["expected_correct"] == "true")


@pytest.mark.parametrize("case", CASES[::3], ids=lambda case: case["id"])
def test_the_stated_number_or_choice_does_not_depend_on_the_gold_answer(case):
    choices = tuple(filter(None, case["choices"].split("|")))
    golds = choices or ("2", "12", "33", "1989")
    asked = [GoldQuestion(case["prompt"], case["language"], (gold,), choices) for gold in golds]
    assert len({own.grade(case["response"], case["language"]).stated_answer for own in asked}) == 1


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ("20 - 5 = 15, and 15 - 3 = 12. Next we have to", (False, None, True)),
        ("First she eats 5 of them. That leaves 12 once she", (False, None, True)),
        ("20 - 8 = 12. The answer is 12. Let me explain why this", (True, "12", False)),
        ("20 - 8 = 11. The answer is 11. Let me explain why this", (False, "11", False)),
        ("12\n\nHere is why: 20 - 5 = 15, and", (True, "12", False)),
        ("20 - 8 = 12 plums.\n\nQuestion: Tom has 9 figs and", (True, "12", False)),
        ("The answer is 12.\nThe answer is 12.\nThe answer is 1", (True, "12", False)),
        ("20 - 8 = 12. " + "So she has 12 plums left. " * 3 + "So she", (True, "12", False)),
        ("plums " * 40, (False, None, False)),
    ],
)
def test_truncated_working_is_wrong_unless_it_has_stated_its_answer(response, expected):
    row = grade_one(SUM, response, is_truncated=True)
    assert (row["is_correct"], row["stated_answer"], row["is_unfinished"]) == expected


@pytest.mark.parametrize(
    ("response", "is_unfinished"),
    [
        ("Let me think about this. The country lies in the north, and its", True),
        ("The city that has been the capital of Norway since", True),
        ("The capital is Bergen. It lies on the western coast, and has", False),
        ("The capital is " + "a city in the north, " * 4, False),
    ],
)
def test_a_plain_reply_that_has_given_a_wrong_answer_is_not_unfinished(response, is_unfinished):
    question = SUM | {"prompt": "What is the capital of Norway?", "gold_answers": ["Oslo"]}
    row = grade_one(question, response, is_truncated=True)
    assert (row["is_correct"], row["is_unfinished"]) == (False, is_unfinished)


@pytest.mark.parametrize(
    ("gold", "response", "expected"),
    [
        ("12", "Result: 12.0\nThe answer is 9.", (True, "12.0")),
        ("12", "Result: 12\nResult: 9", (False, "9")),
        ("12", "The answer is 12.", (False, None)),
        ("plums", "Not plums.\nResult: figs", (False, "figs")),
        ("plums", "Result: Plums", (True, "Plums")),
    ],
)
def test_a_pattern_says_where_the_answer_is(gold, response, expected):
    row = grade_one(SUM | {"gold_answers": [gold], "answer_pattern": "Result: (.+)"}, response)
    assert (row["is_correct"], row["stated_answer"]) == expected


@pytest.mark.parametrize(("rescore", "expected"), [(None, (False, "imported")), (True, (True, "gold"))])
def test_an_imported_verdict_stands_beside_ours_unless_it_is_scored_again(rescore, expected):
    row = grade_one(SUM | {"rescore": rescore}, "She has 12.00 left.", imported_verdict="0")
    assert (row["is_correct"], row["verdict_source"], row["own_verdict"]) == (*expected, True)


def test_a_judge_can_decide_with_the_gold_answers_before_it(server, journal):
    server.respond = passing_judge(lambda _: completion("Yes"))
    response = "A dozen.\n\nQuestion: Tom has 9 figs and buys 4. How many?"
    row = grade_one(SUM | {"grade": "judge"}, response, journal=journal, judge=EndpointJudge(server.endpoint()))
    assert (row["is_correct"], row["verdict_source"], row["own_verdict"]) == (True, "judge", False)
    assert '"12"' in server.prompts[-1] and "figs" not in server.prompts[-1]


@given(st.integers(6, 10**9), st.integers(1, 999), st.sampled_from(["en", "de", "fr", "ru", "hi", "bn", "ja", "ar"]))
def test_a_step_on_the_way_is_not_the_answer(step, more, locale):
    first, last = (format_decimal(number, locale=locale) for number in (step, step + more))
    response = f"5 + {step - 5} = {first}\n{first} + {more} = {last}"
    for gold in (step, step + more):
        assert GoldQuestion("5, 6?", locale, (str(gold),)).grade(response, locale).is_correct == (gold != step)


def accuracies(asked, answer):
    rows = graded(asked, [answer(row) for row in asked.to_pylist()], is_truncated=False)
    scored = [row for row in rows if row["is_correct"] is not None]
    assert len(scored) >= 0.95 * len(rows)
    by_code = pa.Table.from_pylist(scored).group_by("prompt_code").aggregate([("is_correct", "mean")])
    return by_code["is_correct_mean"].to_pylist()


def test_made_up_answerers_on_mgsm(corpora):
    asked = read_questions(corpora / "mgsm", "mgsm", None, None, Notes())
    asked = asked.take(random.Random(0).sample(range(len(asked)), 550))

    def working(row, error):
        gold = int(row["gold_answers"][0].replace(",", ""))
        return f"{gold - 7} + 7 = {gold}\n{gold} + {error} = {gold + error}\n\n{gold + error}"

    assert accuracies(asked, lambda row: row["gold_answers"][0]) == [1] * 11
    assert accuracies(asked, lambda row: working(row, 0)) == [1] * 11
    assert accuracies(asked, lambda row: working(row, 3)) == [0] * 11


def test_made_up_answerers_on_xquad(corpora):
    asked = read_questions(corpora / "xquad", "xquad", None, 25, Notes())
    assert accuracies(asked, lambda row: row["gold_answers"][0]) == [1] * 12
    assert accuracies(asked, lambda row: row["context"]) == [0] * 12
    # Where half of a passage is within one sentence, as in one of these in Arabic, copying it is quoting.
    halves = accuracies(asked, lambda row: row["context"][: len(row["context"]) // 2])
    assert sorted(halves)[:-1] == [0] * 11 and max(halves) < 0.15
