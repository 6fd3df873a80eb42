"""The gold answers, options and passage that another tool's log has for a question."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from glottoscope.corpora.cells import listed_answers
from glottoscope.corpora.containers import cell_text
from glottoscope.corpora.options import letter_position, lettered, on_one_line, option_columns

_QUOTED_LIST = re.compile(r"""\[['"].*['"]\]""", re.DOTALL)
_PASSAGES = ("context", "passage", "flores_passage")


def target_fields(target: Any, options: Sequence[str], place: str) -> dict[str, Any]:
    """Returns a row's gold answers. A target that is the letter of one of the options also gives the choices."""
    text = cell_text(target).strip()
    # A target is one answer whatever it holds, unless it is a list. GSM8K's is the working, ####, and the answer.
    is_list = isinstance(target, list | dict) or _QUOTED_LIST.fullmatch(text)
    gold = listed_answers(text, place) if is_list else list(filter(None, [text.rpartition("\n####")[2].strip()]))
    positions = [letter_position(answer) for answer in gold]
    named = [options[at] for at in positions if at is not None and at < len(options) and options[at]]
    if gold and len(named) == len(gold):
        # With several letters, all may be needed or any, so the tool's verdict is the only one.
        own = {"gold_answers": named, "choices": list(filter(None, options)), "options": lettered(options)}
        return own if len(named) == 1 else {}
    return {"gold_answers": gold} if gold else {}


def options_in(doc: Mapping[str, Any]) -> list[str]:
    """Returns the options of a benchmark's record, which has them in a list or in a series of fields."""
    listed = doc.get("choices") or doc.get("options")
    listed = listed.get("text") if isinstance(listed, dict) else listed
    found = listed if isinstance(listed, list) else [doc[name] for name in option_columns(doc)]
    return [on_one_line(cell_text(option)) for option in found]


def passage_in(doc: Mapping[str, Any], asked: str) -> str | None:
    """Returns the record's passage, if the model was shown it."""
    texts = (text.strip() for key in _PASSAGES if isinstance(text := doc.get(key), str))
    return next((cell_text(text) for text in texts if text and text in asked and text != asked.strip()), None)
