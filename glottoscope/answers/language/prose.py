"""The part of a response that shows its language: not its code, addresses or names."""

from collections.abc import Callable
from functools import lru_cache

import regex

from glottoscope.answers.language.words import count_words, has_letters, leading_script, weigh_scripts
from glottoscope.scripts import script_of

# The token limit can leave the last block open.
_FENCED = regex.compile(r"(```|~~~)(?:[ \t]*([\w+#.-]*)[ \t]*\r?\n)?(.*?)(?:\1|\Z)", regex.S)
_PROSE_FENCES = {"text", "txt", "plain", "plaintext", "markdown", "md"}
_SIGN_OF_CODE = regex.compile(r"[={}]|\w\(|\w_\w|</|^[^\S\n]*+(?:\$|#include|import |pip |SELECT )| --?[a-z]", regex.M)
_JSON_STRING = regex.compile(r'"((?:[^"\\\n]|\\.)*+)(?:"|\\?$)(\s*:)?', regex.M)
_CODE_LINE = regex.compile(
    r"""^[ \t]*+(?:
        (?:def|class|function)[ ]\w+[ ]?(?:\(.*\))?[ ]?[:{] | import[ ][\w.]+(?:[ ]as[ ]\w+)?;?
        | from[ ][\w.]+[ ]import[ ].+ | \#include.+ | //[ ].* | (?:for|if|elif|while)[ ](?>[ -~]*?[=<>(\[])[ -~]*:
        | (?:(?:const|let|var|int)[ ])?[a-z_][a-zA-Z\d_.\[\]]*[ ][-+*]?=[ ][ -~]+ | (?:return[ ])?[a-z_][\w.]*\(.*\);?
        | [ -~]*(?:\{|\);) | (?<=[ ]{4}|\t)(?:return|\#)[ ].*
    )[ \t\r]*$""",
    regex.M | regex.X,
)
_PLAIN_WORDS = regex.compile(r"""[^"'#/]*?(?:\b[a-z]{2,} ){4}[a-z]{2}""")  # in a row, outside strings and comments
_NOT_PROSE = regex.compile(
    r"""`[^`\n]+`
    | \$\$[^$]{1,500}\$\$ | \\[a-zA-Z]+                                  # mathematics
    | </?[a-zA-Z][a-zA-Z\d]*(?:\s+[\w-]+=(?:"[^"\n]*"|'[^'\n]*'))*\s*/?> | <\|\w+\|>
    | (?:https?://|www\.)[!-~]+
    | (?<![a-zA-Z\d.+_-])[a-zA-Z\d.+_-]++@[a-zA-Z\d.-]+
    | (?<![a-zA-Z\d.-])(?:[a-zA-Z\d-]++\.){1,4}(?:com|org|net|edu|gov|io)(?![a-zA-Z])(?:/[!-~]*)?
    | (?<![a-zA-Z\d\#])[\#@](?:[a-zA-Z][\p{Latin}\d_]*|\w{1,20}(?=\s|$))  # hashtags and handles
    """,
    regex.X,
)
_SIGN_OF_NOT_PROSE = regex.compile(r"[`$\\<@#]|//|www|\.[a-z]")  # each of those has one, and most texts have none

# Quotation marks and brackets around something that does not end as a sentence does.
_QUOTED = regex.compile(
    "|".join(
        rf"{opening}[^\n{closing}]{{1,80}}(?<!\p{{Sentence_Terminal}}\s?)[{closing}]"
        for opening, closing in [
            *[(r'(?<![\p{Latin}\d.!?,])"(?=\S)', '"'), ("„", "“”"), ("“", "”"), ("«", "»"), (r"»(?=\w)", "«")],
            *[("「", "」"), ("『", "』"), ("《", "》"), ("[(（]", ")）"), (r"(?<![*\w])\*(?=\w)", "*")],
        ]
    )
)
_LONGEST_NAME = 10  # words
_CAPITALISED = r"[\p{Lu}&&\p{Latin}][\p{Latin}\p{M}\d'’&-]*+"
_JOINT = r"(?:[ ](?:of|the|and|in|on|for|to|a|&|d[aeiou]|del|la|le|v[ao]n|der))*+[ ]"
_GERMAN_JOINT = regex.compile(" (?:in|von|der) ")
_VERB = regex.compile(" (?:Is|Are|Was|Were) ")
_START = r"(?<![\p{Latin}\p{M}'’])"
_NAME = regex.compile(rf"{_START}({_CAPITALISED}(?:{_JOINT}{_CAPITALISED})*+)", regex.V1)
_split_at_names = lru_cache(maxsize=1)(_NAME.split)
_SENTENCE = regex.compile(r"[^\n\p{Sentence_Terminal}]+[\n\p{Sentence_Terminal}]*")
_NUMBER = regex.compile(r"\d+")


def without_code(text: str) -> str:
    """Removes code, addresses, hashtags and markup. The other lines stay as they were."""
    prose = _CODE_LINE.sub(_unless_code, _FENCED.sub(_fenced_prose, text))
    # A model that is asked for JSON puts its whole answer in the values.
    if "```" in text and not has_letters(prose):
        blocks = (body for _, name, body in _FENCED.findall(text) if name == "json" or body.lstrip()[:1] in "[{")
        values = (value for body in blocks for value, is_key in _JSON_STRING.findall(body) if not is_key)
        prose = "\n".join(values).replace("\\n", "\n")
    return _NOT_PROSE.sub(" ", prose) if _SIGN_OF_NOT_PROSE.search(prose) else prose


def _unless_code(line: regex.Match[str]) -> str:
    return line[0] if _PLAIN_WORDS.match(line[0]) else ""


def _fenced_prose(block: regex.Match[str]) -> str:
    """Models also fence a poem or a letter."""
    name, body = block[2], block[3]
    is_prose = name.lower() in _PROSE_FENCES if name else not _SIGN_OF_CODE.search(body)
    return f"\n{body}\n" if is_prose else "\n"


@lru_cache(maxsize=2)  # a short response is also its own only line
def own_words(text: str) -> str:
    """Makes one line for an identifier: each sentence once, in the leading script, without names. It can be blank."""
    text = " ".join(dict.fromkeys(sentence.strip() for sentence in _SENTENCE.findall(_NUMBER.sub(" ", text))))
    unquoted = _QUOTED.sub(lambda quoted: " " if count_words(quoted[0]) <= _LONGEST_NAME else quoted[0], text)
    if has_letters(unquoted):
        text = unquoted
    scripts = weigh_scripts(text)
    if scripts.keys() - {"Latn"}:
        script = leading_script(_without(_is_name, text))
        if len(scripts) > 1 and script:
            text = text.translate({ord(own): own if script_of(own) in (script, None) else " " for own in set(text)})
        if script != "Latn":
            return " ".join(text.split())
    if not has_letters(_without(_is_name, text)):
        return ""
    return " ".join(_without(_is_more_than_nouns, text).split())


def _without(is_dropped: Callable[[str], bool], text: str) -> str:
    """Blanks those runs of capitalised words that `is_dropped` picks."""
    parts = list(_split_at_names(text))
    parts[1::2] = [" " if is_dropped(run) else run for run in parts[1::2]]
    return "".join(parts)


@lru_cache(maxsize=4096)
def _is_more_than_nouns(run: str) -> bool:
    """Two capitals in a row are everyday German, and so is "Die Hauptstadt von Italien"."""
    return max(map(_n_capitals, _GERMAN_JOINT.split(run))) > 2 and _is_name(run)


@lru_cache(maxsize=4096)
def _is_name(run: str) -> bool:
    """A long run of capitalised words is no name, but a heading or shouting."""
    is_shouted = run.isupper() and run.count(" ") >= 4
    return not is_shouted and _n_capitals(run) <= (4 if _VERB.search(run) else 6)


def _n_capitals(text: str) -> int:
    return sum(word[0].isupper() for word in text.split())
