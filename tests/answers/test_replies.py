import pytest

from glottoscope.generation.replies import is_cut_off, without_reasoning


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
        ("<seed:think>Rome?</seed:think>Paris", "Paris"),
        ("<thought>\nRome?\n</thought>\n\nParis", "Paris"),
        ("<|channel>thought\nRome?<channel|>Paris", "Paris"),
        ("<|channel>thought\nRome?", ""),
        ("<|START_THINKING|>Rome?<|END_THINKING|><|START_RESPONSE|>Paris<|END_RESPONSE|>", "Paris"),
        ("<|START_RESPONSE|>Paris<|END_RESPONSE|>", "Paris"),
        ("I think <b>Paris</b>", "I think <b>Paris</b>"),
        ("<|channel|>analysis<|message|>Rome?<|end|><|start|>assistant<|channel|>final<|message|>Paris", "Paris"),
        ("<|channel|>final<|message|>Paris<|return|>", "Paris"),
        ("<|channel|>analysis<|message|>The final answer is Paris", ""),
        ("analysisRome?assistantfinalParis", "Paris"),
        ("analysisThe user asks", ""),
        ("analysis of the text shows Paris", "analysis of the text shows Paris"),
    ],
)
def test_reasoning_is_not_the_answer(text, answer):
    assert without_reasoning(text) == answer


@pytest.mark.parametrize(
    ("text", "is_truncated", "expected"),
    [
        ("<think>Rome?", None, True),
        ("<think>Rome?</think>\n", True, True),
        ("<think>Rome?</think>\n", False, False),
        ("<think>Rome?</think>It is", True, False),
        ("<|channel|>analysis<|message|>Rome?", None, True),
        ("", True, True),
        ("", None, False),
    ],
)
def test_cut_off_means_that_the_limit_came_before_any_answer(text, is_truncated, expected):
    assert is_cut_off(text, is_truncated) == expected
