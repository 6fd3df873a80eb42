"""Language identifiers: CLD2 checked by py3langid, and any fastText classifier, GlotLID among them."""

import math
import re
import struct
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import regex

from glottoscope.answers.language.telling_words import chinese_languages, count_telling_words
from glottoscope.answers.language.words import count_words, leading_script, weigh_scripts
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import code_script, label_language, macrolanguage, usual_script
from glottoscope.scripts import letters_script

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

# model.bin is not listed, because it changes with each release.
GLOTLID = {
    "glotlid-v2": ("cis-lmu/glotlid", "model_v2.bin"),
    "glotlid-v3": ("cis-lmu/glotlid", "model_v3.bin"),
}

# Control characters and noncharacters, on which pycld2 raises.
_NOT_TEXT = regex.compile(r"[\p{Cc}\p{Noncharacter_Code_Point}]")
_FASTTEXT_HEADER = struct.Struct("<14id3i")  # magic, version, 13 settings, 3 sizes of the dictionary
_FASTTEXT_MAGIC = 793712314
_SUPERVISED = 3

# CLD2 has a code of its own for Nynorsk, and reads Kurdish only in the Arabic script.
_CLD2_MEANS = {"no": "nb", "ku": "ckb"}
# py3langid gives these labels to standard text too, and sdh to all Sorani.
_LANGID_MEANS = {"wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar", "hbo": "he", "grc": "el", "uzs": "uz"}
_LANGID_MEANS |= {"no": "nb", "sdh": "ckb"}
_SECOND_SCRIPTS = {("uz", "Cyrl")}  # both also read Latin Serbian, but take it for Bosnian more often than not
# CLD2 gives some text in these languages to one that py3langid does not know, such as Italian to Corsican. So CLD2 is
# doubted when py3langid gives them this chance. Nguni and Sotho need more, since Swati and Tswana come close to it.
_OBJECTS_AT = dict.fromkeys(("en", "de", "es", "fr", "it", "nl", "pt"), 0.8) | dict.fromkeys(
    ("nso", "st", "xh", "zu"), 0.98
)
# Standards of one language. Both identifiers often make the same mistake among them, so agreeing is not enough.
_MALAY = {"id", "ms"}
_STANDARDS = (_MALAY, {"hr", "bs", "sr"})
_SHARED_SCRIPTS = {"Latn", "Cyrl", "Arab", "Deva"}
_KANA = re.compile("[ぁ-ゖァ-ヺ]")
_FEW_WORDS = 3


@dataclass(frozen=True)
class Reading:
    label: str  # the best guess, as the identifier names it: `iw`, `__label__eng_Latn`
    is_sure: bool
    candidates: tuple[str, ...]  # the label's language if sure; else those that the text may be in, or none for any


class Identifier(Protocol):
    name: str

    def read(self, text: str) -> Reading:
        """Names the language of one line of text, from that text alone."""

    def has_label(self, language: str, script: str | None) -> bool:
        """Whether the identifier can name that language, or a member of it, in that script (`Hani`; None for any)."""


class Cld2:
    """CLD2 proposes and py3langid checks. One of them decides alone only where the other cannot."""

    name = "cld2"

    def read(self, text: str) -> Reading:
        text = _NOT_TEXT.sub(" ", text)
        label, (second, chance) = _cld2_label(text, is_best_effort=True), _langid().classify(text)
        first, n_words, script = label_language(label), count_words(text), leading_script(text)
        is_possible = self.has_label(second, script)  # py3langid is certain that Santali's letters are Amharic
        if first is None and is_possible and chance >= 0.3:
            label = second
        if _is_too_short(text, 2):
            return Reading(label, False, ())

        # Neither identifier can tell Cantonese from Mandarin.
        if script == "Hani" and not _KANA.search(text) and (found := chinese_languages(text)) != ("zh",):
            return _sure("yue") if found == ("yue",) else Reading(label, False, found)
        for standards in _STANDARDS:
            if {first, second} <= standards and script == "Latn":
                return _read_standard(text, label, dict(_langid().rank(text)), standards)
        if second == "hi" and first in ("hi", "bho"):
            # py3langid has no Bhojpuri and calls it Hindi, so the words are the second opinion.
            # A last word that the token limit cut short can look like one of them.
            whole = text if unicodedata.category(text[-1])[0] == "P" else text.rpartition(" ")[0]
            n_bhojpuri, n_hindi = (count_telling_words(whole, language) for language in ("bho", "hi"))
            if n_bhojpuri > n_hindi and (first == "bho" or not n_hindi):
                return _sure("bh")
            if n_bhojpuri > n_hindi or first == "bho":
                return Reading(label, False, ("bho", "hi"))
            if not n_hindi and count_telling_words(whole, "ne"):  # both take short Nepali for Hindi
                return Reading(label, False, ("hi", "ne"))
        # py3langid's chances are flat on a long text, and a few words need more than a plurality.
        enough = 0.5 if n_words < _FEW_WORDS else 0.3 if n_words < 15 else 0.15
        if first == second and is_possible and chance >= enough:
            return _sure(label)
        if n_words < _FEW_WORDS or (first is None and not is_possible):
            return Reading(label, False, ())
        # py3langid has next to no opinion on much short English, which would otherwise be left out most often.
        if first == "en" and (second == "en" or chance < 0.5) and count_telling_words(text, "en") >= 2:
            return _sure(label)

        if n_words > _FEW_WORDS:
            is_cld2_sure = first is not None and _cld2_label(text, is_best_effort=False) == label
            if is_cld2_sure and first not in _langid().labels:
                # In a few words, CLD2 also gives Northern Sotho to Tswana.
                is_sotho = (first, second) == ("tn", "nso") and n_words < 8 and chance >= 0.5
                if chance < _OBJECTS_AT.get(second, math.inf) and not is_sotho:
                    return _sure(label)
            elif (
                is_possible and chance >= (0.9 if first else 0.6) and not (is_cld2_sure and second in _cld2_languages())
            ):
                return _sure(second)
        return Reading(label, False, _candidates(dict(_langid().rank(text)), first))

    def has_label(self, language: str, script: str | None) -> bool:
        return _has_built_in_label(language, script)


class FastText:
    def __init__(self, name: str, path: Path) -> None:
        import fasttext

        self.name = name
        try:
            _require_whole_classifier(path)
            self._model = fasttext.load_model(str(path))
        except (OSError, ValueError, MemoryError) as error:
            raise GlottoscopeError(
                f"Could not read the identifier {path}: {getattr(error, 'strerror', None) or error}. Set "
                f"`identifier` to cld2, {', '.join(GLOTLID)} or the path of a fastText language classifier."
            ) from None
        # The library cannot list its labels, but predicts them all under a threshold below zero.
        labels, _ = self._model.predict("", k=-1, threshold=-1.0)
        known = [(key, code_script(x.removeprefix("__label__"))) for x in labels if (key := label_language(x))]
        self._has_label = cache(partial(_is_among, known=known))

    def read(self, text: str) -> Reading:
        labels, probabilities = self._model.predict(text, k=10)
        label = labels[0] if labels else "und"
        language = label_language(label)
        # With no second opinion, one more word is needed.
        if language is None or _is_too_short(text, _FEW_WORDS):
            return Reading(label, False, ())
        chances = _summed(zip(map(label_language, labels), probabilities, strict=True))
        is_sure = chances[language] >= 0.5 and _odds(chances, language) >= 2
        return _sure(label) if is_sure else Reading(label, False, _candidates(chances, language))

    def has_label(self, language: str, script: str | None) -> bool:
        return self._has_label(language, script)


def load_identifier(name: str, path: Path | None) -> Identifier:
    """Loads CLD2, or the fastText file at `path` under the name `name`."""
    if path is not None:
        return FastText(name, path)
    if name != Cld2.name:
        raise GlottoscopeError(f"The identifier {name} needs a fastText file. Only cld2 is built in.")
    return Cld2()


def _is_too_short(text: str, n_words: int) -> bool:
    """One word is no evidence unless its script gives the language away, and one letter ("π") is none at all."""
    script = leading_script(text)
    if script == "Hani" and not _KANA.search(text):  # 東京 is Chinese as well as Japanese
        return count_words(text) < _FEW_WORDS
    return sum(weigh_scripts(text).values()) < 3 or (script in _SHARED_SCRIPTS and count_words(text) < n_words)


@cache
def _sure(label: str) -> Reading:
    return Reading(label, True, (str(label_language(label)),))


def _read_standard(text: str, label: str, chances: dict[str, float], standards: set[str]) -> Reading:
    """The evidence is multiplied into one weight for each standard, and the best must be twice the next."""
    weights = {key: chances[key] * (1.5 if key == label_language(label) else 1) for key in standards}
    if standards == _MALAY:
        weights = {key: weight * 3 ** min(count_telling_words(text, key), 9) for key, weight in weights.items()}
    best = max(sorted(weights), key=weights.__getitem__)
    is_long = count_words(text) >= _FEW_WORDS
    if not is_long or sum(chances[key] for key in standards) < 0.4:
        return Reading(label, False, _candidates(chances, *standards) if is_long else ())
    return _sure(best) if _odds(weights, best) >= 2 else Reading(label, False, tuple(sorted(standards)))


def _odds(chances: dict[str, float], language: str) -> float:
    """Returns how many times as likely the language is as the best of the others."""
    return chances[language] / max([1e-9, *(chance for key, chance in chances.items() if key != language)])


def _candidates(chances: dict[str, float], *guesses: str | None) -> tuple[str, ...]:
    """Lists the guesses and the likely languages, or none if the chances are spread too thinly to rule any out."""
    least = max(chances.values()) / 5
    likely = {key for key, chance in chances.items() if chance >= least} | {key for key in guesses if key}
    is_telling = "" not in likely and len(likely) <= 10 and sum(chances.get(key, 0) for key in likely) >= 0.4
    return tuple(sorted(likely)) if is_telling else ()


def _summed(chances: Iterable[tuple[str | None, float]]) -> dict[str, float]:
    """Several labels can name one language. Those that name none are summed under the empty key."""
    sums: dict[str, float] = defaultdict(float)
    for language, chance in chances:
        sums[language or ""] += chance
    return dict(sums)


def _is_among(language: str, script: str | None, known: Iterable[tuple[str, str | None]]) -> bool:
    return any(
        language in (key, macrolanguage(key)) and (not script or not own or letters_script(own) == script)
        for key, own in known
    )


@cache
def _has_built_in_label(language: str, script: str | None) -> bool:
    known = {*_cld2_languages(), *_langid().labels} - {""}
    return _is_among(language, script, [*((key, usual_script(key)) for key in known), *_SECOND_SCRIPTS])


def _cld2_label(text: str, is_best_effort: bool) -> str:
    import pycld2

    _, _, found = pycld2.detect(text, isPlainText=True, bestEffort=is_best_effort)
    # It can list `Unknown` first, with 1% of the text.
    code = next((code for _, code, _, _ in found if code != "un"), "un")
    return _CLD2_MEANS.get(code, code)


@cache
def _cld2_languages() -> frozenset[str]:
    import pycld2

    codes = (_CLD2_MEANS.get(code, code) for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES)
    return frozenset(filter(None, map(label_language, codes)))


@cache
def _langid() -> "LanguageIdentifier":
    """Returns py3langid with our keys for its labels. It adds up the chances of labels that then are the same."""
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier
    from py3langid.modelio import load_model

    weights, priors, labels, moves, rows, features = load_model(MODEL_DIR / MODEL_FILE)
    keys = [label_language(_LANGID_MEANS.get(label, label)) or "" for label in labels]
    # The weights are stored in float16, and would be converted again for each text.
    return LanguageIdentifier(
        weights.astype("float32"), priors, keys, moves, array("i", features), norm_probs=True, tk_row=rows
    )


def _require_whole_classifier(path: Path) -> None:
    """fastText reads a file that was cut short without complaint, and then hangs or predicts noise."""
    with path.open("rb") as file:
        header = _FASTTEXT_HEADER.unpack(file.read(_FASTTEXT_HEADER.size).ljust(_FASTTEXT_HEADER.size))
        magic, width, kind, n_labels = header[0], header[2], header[9], header[-1]
        if magic != _FASTTEXT_MAGIC:
            raise ValueError("it is not a fastText model")
        if kind != _SUPERVISED:
            raise ValueError("it holds word vectors, not a classifier")
        # The file ends with the output matrix, plain or quantised, after its shape.
        shape = struct.pack("<2q", n_labels, width)
        plain_size = len(shape) + 4 * n_labels * width
        file.seek(max(path.stat().st_size - plain_size - 2048 * (width + 1), 0))
        tail = file.read()
    is_plain = len(tail) >= plain_size and tail[-plain_size:].startswith(shape)
    is_quantised = any(flags + shape in tail for flags in (b"\1\0", b"\1\1"))
    if not is_plain and not is_quantised:
        raise ValueError("the file is incomplete, and needs downloading again")
