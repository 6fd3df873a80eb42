"""A question's options: the columns that hold them, their letters, and how a prompt lists them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from string import ascii_uppercase

_OPTION_COLUMN = re.compile(
    r"((?:\w+_)?(?:choice|option|alternative|ending|sol|solution|mc_answer)_?)(\d\d?|[a-j])|[a-e]"
)
_LETTER = re.compile(r"\(?([A-Za-z])[.)]?")


def option_columns(names: Iterable[str]) -> list[str]:
    """Returns those of these names that form a series of options, such as choice1 and choice2, or A to D."""
    series = defaultdict(list)
    for name in names:
        if found := _OPTION_COLUMN.fullmatch(name.lower()):
            series[found[1]].append(name)
    longest = max(series.values(), key=len, default=[])
    return sorted(longest, key=lambda name: (len(name), name)) if len(longest) > 1 else []


def letter_position(text: str) -> int | None:
    """Returns 1 for `B`, `b` or `(B)`, and None for what is no letter."""
    found = _LETTER.fullmatch(text.strip())
    return ascii_uppercase.index(found[1].upper()) if found else None


def lettered(options: Sequence[str]) -> str:
    """Returns a line `A. text` for each option. An empty option has no line, and the others keep their letters."""
    return "\n".join(f"{letter}. {text}" for letter, text in zip(ascii_uppercase, options, strict=False) if text)


def on_one_line(option: str) -> str:
    return " ".join(option.split()) if "\n" in option else option.strip()


def after_passage(question: str, context: str | None) -> str:
    """Returns the prompt: the passage and then the question, unless the question already holds the passage."""
    return f"{context}\n\n{question}" if context and question and context not in question else question
