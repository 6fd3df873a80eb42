"""Copies of the prompt in a response. Texts are compared as words, without case or punctuation."""

import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import accumulate, groupby, islice

import regex

from glottoscope.answers.language.runs import Runs
from glottoscope.answers.language.words import WORD, count_words, is_english, without_list_marks

Words = tuple[str, ...]
Originals = tuple[tuple[str, Words], ...]  # each text with its words

# A run is most of a question when it is over half. A summary may quote that much of a passage, so there it takes more.
_PASSAGE, _MOST_OF_PASSAGE = 30, 0.8  # words, and their share
_ASKS = "?？؟፧;"  # the last is Greek's
_MARKS = regex.compile(r"\p{M}+")
_VISIBLE = regex.compile(r"[^\s\p{C}\ufffd]")
_SPECIAL_TOKEN = regex.compile(r"<\|[^|\s]+\|>|</?s>|\[/?INST\]|<(?:start|end)_of_turn>")
_ROLE = regex.compile(r"(?<!\S)(?:Q|A|Question|Answer|User|Assistant|Human)\**[:：]", regex.I)
_ASKED = regex.compile(
    r"(?<!\S)(?:Q|Question|User|Human)\**[:：](.+?)(?=\s(?:A|Answer|Assistant):|$)", regex.I | regex.M
)
_QUESTION = regex.compile(r"(?:^|(?<=[.!:?]\s|[。！：？]))(?:[^\n.!:。！：?？؟፧]|[.:](?=\S))++[?？؟፧]", regex.M)
_LEADING_LABEL = regex.compile(r"^[^:：\n]{1,60}[:：]")
_BETWEEN_SENTENCES = regex.compile(r"(?<=[.!?:]\s|[\n。！？：])")
_QUOTABLE = regex.compile(r"\s*(?:\(?\w[.):]|[-*•]|(?:Passage|Text|Context):)\s")
_AFTER_COPY = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}* ]*(?:\s*(?:A|Answer|Assistant):)?")

# Model-written lists. Dropping one of these particles turns a yes-no question into a statement.
_PARTICLES = """吗 嗎 么 吧 是不是 对吗 對嗎 か ですか でしょうか の ไหม มั้ย หรือไม่ หรือเปล่า ใช่ไหม ບໍ ទេ လား không phảikhông
chưa czy estceque apakah adakah чи ці дали dali ли هل آیا کیا क्या का কি האם kas vai ar ĉu je ba mi mı mu mü
midir mudur müdür do did"""
_OR = """or oder ou oppure или або чи lub albo czy nebo alebo eller tai vai veya yoksa atau hay hoặc
아니면 vagy sau ili ή أم أو یا या או"""
_UNSPACED_OR = ("还是", "還是", "それとも", "หรือ")
# These languages can ask a yes-no question with the very words of the statement, and then use none of these.
_QUESTION_WORDS = {
    "es": r"qu[eé]|qui[eé]n\w*|cu[aá]l\w*|cu[aá]n\w*|a?d[oó]nde|c[oó]mo|o|u",
    "pt": r"qu[eê]|porqu[eê]|quem|qua(?:l|is|ndo|nt\w+)|quão|a?onde|como|ou",
    "it": r"ch[ei]|cosa?|qual[ei]?|quan\w+|dove?|come?|perch[eéè]|o|oppure",
    "fr": r"qu|qu[ei]|quoi|quel\w*|l\w+quel\w*|où|quand|comment|combien|pourquoi|ou|ce|il|elle|ils|elles",
    "el": r"τ[ιί]|π[οό]ι\w+|πού|πότε|πώσ|γιατί|πόσ\w+|ή",
    "hu": r"[mk]i\w{0,4}|milyen|mely\w*|hol|hová|honnan|hogy\w*|hány\w*|mennyi\w*|mekkora|meddig|merre|vagy",
    "id": r"\w*(?:apa|mana|kah)|kapan|atau",
    "sw": r"\w{0,2}ngapi|n[ai]ni|lini|gani|(?:wa|yu|[uil]|[kv]i|zi|ya)pi|\w*je|au",
    "uk": r"хто|що|чи\w*|чо\w+|ким|ко(?:го|му|ли|тр\w+)|як\w*|де|куди|звідки|навіщо|(?:на)?скільк\w+|або",
    "ro": r"ce|cine|cui|care|c[âîaă][tțţr]\w*|c[âî]nd|unde|cum|sau",
    "ru": r"[кч]то|ч[её]м|че[йг]\w*|чему|чь\w+|кем|ко(?:го|му?)|как\w*|котор\w+|где|(?:от)?куда|когда|почему|зачем"
    r"|(?:на)?скольк\w+|или|ли",
}


def is_blank(text: str) -> bool:
    """A text is blank also if it has only special tokens, invisible characters, or bytes that are no text."""
    return not _VISIBLE.search(_SPECIAL_TOKEN.sub("", text))


@lru_cache(maxsize=16)
def words_of(text: str) -> Words:
    return tuple(map(_folded, WORD.findall(_without_marks(text))))


def may_begin_with_copy(text: str, prompts: Iterable[str]) -> bool:
    """Whether a prompt has the letters of the text's first word. If none has, their `originals` need not be found."""
    asked = "\n".join(set(prompts))
    first = WORD.search(_without_marks(text)) if asked else None
    return first is not None and _bare(first[0]) in _bare(asked)


@lru_cache(maxsize=1024)
def originals(prompt: str | None, *others: str | None) -> Originals:
    """Lists what a parrot may copy: the prompt, whatever in it looks like a question, and the other texts whole."""
    template = _SPECIAL_TOKEN.sub("\n", prompt or "")
    texts = [template, *filter(None, others), *(text for text in _questions_in(template) if count_words(text) >= 2)]
    return tuple((text.strip(), words) for words, text in {words_of(text): text for text in texts}.items() if words)


def is_echo(text: str, copied: Originals, is_truncated: bool, language_of: Callable[[str], str | None]) -> bool:
    """Whether the text is nothing but copies of the `originals`, or of runs of most of one."""
    words = words_of(text)
    if not words or not set(words[:-1]) <= {word for _, original in copied for word in original}:
        return False
    ending = text.rstrip("\"'”»*) \n")[-1:]
    for question, original in copied:
        if words == original:
            return not (ending in ".!" and _is_asked_by_tone(question, language_of))
    if ending not in _ASKS and any(_is_reply(words, *original) for original in copied):
        return False

    n_copies = _count_copies(words, [original for _, original in copied])
    if len(words) in n_copies:
        return True
    for start, count in n_copies.items():
        # The token limit can stop the last copy anywhere. Otherwise "Rome or Milan? Rome" is an answer.
        if is_truncated or count > 1 or (len(words) - start > 2 and ending.isalnum()):
            for _, original in copied:
                if _begins(original, words, start) and (start or (is_truncated and _is_most(words, original))):
                    return True
    return False


def is_beginning(text: str, whole: str) -> bool:
    """Whether the text has no words but the first ones of `whole`. Its last word may be cut short."""
    words = words_of(text)
    return not words or _begins(words_of(whole), words, 0)


def without_leading_copies(text: str, copied: Originals) -> str:
    """Only whole copies are removed, since many an answer begins with most of its question."""
    if not copied:
        return text
    words, end = words_of(text), 0
    while length := max((len(own) for _, own in copied if _n_same(own, words, end) == len(own)), default=0):
        end += length
    if not end:
        return text
    last = next(islice(WORD.finditer(_without_marks(text)), end - 1, None))
    rest = text[last.end() :]
    return rest[_AFTER_COPY.match(rest).end() :]


def _count_copies(words: Words, copied: list[Words]) -> dict[int, int]:
    """Finds each position that copies can reach from the first word, and the fewest copies that reach it."""
    n_letters = [0, *accumulate(map(len, words))]
    sizes = [(len(original), sum(map(len, original))) for original in copied]
    n_copies, reached = {0: 0}, [0]
    for end, runs in enumerate(zip(*(Runs(own).ending_at_each(words) for own in copied), strict=True), 1):
        starts = []
        for (length, _), size in zip(runs, sizes, strict=True):
            # The earliest start gives the longest copy. If that is not most of the original, no other is.
            if reached[-1] >= end - length:
                start = reached[bisect_left(reached, end - length)]
                starts += [start] if _is_most_of(end - start, n_letters[end] - n_letters[start], *size) else []
        if starts:
            n_copies[end] = n_copies[min(starts)] + 1
            reached.append(end)
    return n_copies


def _n_same(original: Words, words: Words, start: int) -> int:
    """Counts the first words of the original that also stand in `words` from `start` on."""
    most = min(len(original), len(words) - start)
    return next((i for i in range(most) if original[i] != words[start + i]), most)


def _begins(original: Words, words: Words, start: int) -> bool:
    last = len(words) - start - 1
    return last < len(original) and original[last].startswith(words[-1]) and _n_same(original, words, start) >= last


def _questions_in(prompt: str) -> list[str]:
    """Finds the questions, without their options and passages, which an answer may quote."""
    asked = [*_ASKED.findall(prompt), *_QUESTION.findall(prompt)]
    lines = [line for line in prompt.splitlines() if count_words(line) >= 3 and not _QUOTABLE.match(line)]
    sentences = [text for text in _BETWEEN_SENTENCES.split("\n".join(lines)) if text.strip()]
    if len(sentences) > 1:
        # A question can be an order, or several sentences. The instructions around it are usually English.
        foreign = ["".join(group) for is_plain, group in groupby(sentences, _looks_english) if not is_plain][-1:]
        is_missing = all(map(_looks_english, asked))
        asked += [text for text in foreign if count_words(text) >= 3 and (is_missing or text.rstrip()[-1] in _ASKS)]
        asked += [line for line in lines if line.rstrip().endswith("?")]
    asked = asked or lines[-1:]
    return [*asked, *(_LEADING_LABEL.sub("", text) for text in asked)]


def _is_most(run: Words, original: Words) -> bool:
    return _is_most_of(len(run), sum(map(len, run)), len(original), sum(map(len, original)))


def _is_most_of(n_words: int, n_letters: int, all_words: int, all_letters: int) -> bool:
    if all_words > _PASSAGE:
        return n_words >= _MOST_OF_PASSAGE * all_words
    # Where one word does the work of three, as in Finnish, letters are the fairer measure.
    return 2 * n_words > all_words or (n_words > 1 and 2 * n_letters > all_letters)


def _is_asked_by_tone(question: str, language_of: Callable[[str], str | None]) -> bool:
    language = "es" if question.startswith("¿") else language_of(question)
    asking = _QUESTION_WORDS.get(language or "") if question[-1] in _ASKS else None
    return asking is not None and not any(regex.fullmatch(asking, word) for word in words_of(question))


def _is_reply(words: Words, question: str, original: Words) -> bool:
    """Whether a run of the question answers it: as a statement, a chosen alternative, or a quote from its passage."""
    if len(words) > len(original):
        return False
    left, is_run, right = f" {' '.join(original)} ".partition(f" {' '.join(words)} ")
    if not is_run or not _is_most(words, original):
        return False
    before, after = left.split(), right.split()
    asked = " ".join(words_of("".join(_QUESTION.findall(question)[-1:])))
    # Before a noun, "o" is the Portuguese article.
    is_portuguese = any(regex.fullmatch(_QUESTION_WORDS["pt"], word) for word in original)
    alternatives = [*_OR.split(), *([] if is_portuguese else ["o"])]
    return (
        (bool(asked) and asked in " ".join(before + after))
        or "".join(before + after) in _PARTICLES.split()
        or any(word in alternatives for word in before[-1:])
        or any(word in (*alternatives, "o") for word in after[:1])
        or "".join(before).endswith(_UNSPACED_OR)
        or "".join(after).startswith(_UNSPACED_OR)
    )


def _looks_english(text: str) -> bool:
    words = words_of(text)
    return text.isascii() and sum(word.isdigit() or is_english(word) for word in words) >= 0.7 * len(words)


def _without_marks(text: str) -> str:
    """Blanks out list numbers, `Q:` and the like, so that the words keep their positions."""
    for mark in (_SPECIAL_TOKEN, _ROLE):
        text = mark.sub(lambda found: " " * len(found[0]), text)
    return without_list_marks(text)


def _bare(text: str) -> str:
    """Folds a text and drops its marks, so that a word is spelled the same inside it as alone."""
    return _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold()).replace("ı", "i")


@lru_cache(maxsize=16384)
def _folded(word: str) -> str:
    # Turkish capitalises i as İ and ı as I.
    return unicodedata.normalize("NFKC", word).casefold().replace("i\u0307", "i").replace("ı", "i")
