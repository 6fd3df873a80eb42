import pytest

from glottoscope.answers.replies import without_reasoning


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (" Paris\n", "Paris"),
        ("<think>\nRome?\n</think>\n\nParis", "Paris"),
        ("<think>Rome? Paris", ""),
        ("Rome?</think>Paris", "Paris"),
        ("<think>a</think>It is<think>b</think>Paris", "It is Paris"),
        ("<think>a</think>Paris<think>or", ""),
        ("<think>a<think>b</think>c</think>Paris", "Paris"),
        ("[THINK]Rome?[/THINK]Paris", "Paris"),
        ("I think <b>Paris</b>", "I think <b>Paris</b>"),
    ],
)
def test_reasoning_is_not_the_answer(text, answer):
    assert without_reasoning(text) == answer
