"""Trees as text that people and `nltk.Tree.fromstring` can read: `(X (X The cat) sleeps)`.

Every phrase is labelled X. A one-token sentence is a bare leaf, written `(X Yes)` because the notation needs
a bracket. In a token, brackets are -LRB- and -RRB- as in the Penn Treebank, a space is -SP-, and any other
character that would mislead a parser is its code point, such as -U+00A0-.
"""

import re
from collections.abc import Iterable
from typing import TypeAlias

from glottoscope.errors import GlottoscopeError

Tree: TypeAlias = list["Tree | str"]

_NAMES = {"(": "LRB", ")": "RRB", " ": "SP"}
_CHARACTERS = {name: character for character, name in _NAMES.items()}
# NLTK reads a backslash before a bracket as an escape. A hyphen is unsafe where it would open one of ours.
_UNSAFE = re.compile(r"[()\s\\]|-(?=LRB|RRB|SP|U\+)")
_ESCAPE = re.compile(r"-(?:(LRB|RRB|SP)|U\+([0-9A-F]{4}))-")
_PIECE = re.compile(r"\([^\s()]*|\)|[^\s()]+")


def escape(token: str) -> str:
    return _UNSAFE.sub(lambda match: f"-{_NAMES.get(match[0]) or f'U+{ord(match[0]):04X}'}-", token)


def _unescape(leaf: str) -> str:
    return _ESCAPE.sub(lambda match: _CHARACTERS[match[1]] if match[1] else chr(int(match[2], 16)), leaf)


def format_tree(sizes: Iterable[int], leaves: Iterable[str]) -> str:
    """`sizes` counts the nodes of each subtree, in postorder. `leaves` are escaped, from left to right."""
    unread = iter(leaves)
    parts: list[str] = []  # one per node: a leaf after a space, or a phrase's closing bracket
    for size in sizes:
        if size == 1:
            parts.append(" " + next(unread))
        else:
            parts[1 - size] = " (X" + parts[1 - size]
            parts.append(")")
    return "".join(parts)[1:] if len(parts) > 1 else f"(X{parts[0]})"


def parse_tree(bracketed: str) -> Tree:
    """`(X (X The cat) sleeps)` is `[["The", "cat"], "sleeps"]`, and `(X Yes)` is `["Yes"]`."""
    top: Tree = []
    open_phrases = [top]
    for piece in _PIECE.findall(bracketed):
        if piece == ")":
            open_phrases.pop()
            if not open_phrases:
                break
        elif piece.startswith("("):
            phrase: Tree = []
            open_phrases[-1].append(phrase)
            open_phrases.append(phrase)
        else:
            open_phrases[-1].append(_unescape(piece))
    if len(open_phrases) != 1 or len(top) != 1 or isinstance(top[0], str):
        raise GlottoscopeError(f"{bracketed[:80]!r} is not one tree in balanced brackets.")
    return top[0]
