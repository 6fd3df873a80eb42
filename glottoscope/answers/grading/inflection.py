"""Whether a word is a form of another: by simplemma's dictionaries, Snowball's stems, and attached particles."""

import unicodedata
from collections.abc import Callable, Set
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import regex

from glottoscope.languages import find_language, macrolanguage
from glottoscope.spelling import fold

if TYPE_CHECKING:
    from simplemma.strategies import DictionaryLookupStrategy

# Only languages whose names take case endings. Elsewhere the dictionary has the plurals, and a stemmer would add
# nothing but other words: "university" for "universe". Turkish puts an apostrophe between a name and its ending.
_STEMMERS = {
    "cs": "czech", "el": "greek", "eo": "esperanto", "et": "estonian", "eu": "basque", "fi": "finnish",
    "hbs": "serbian", "hi": "hindi", "hu": "hungarian", "hy": "armenian", "lt": "lithuanian", "ne": "nepali",
    "pl": "polish", "ro": "romanian", "ru": "russian", "ta": "tamil", "uk": "ukrainian", "yi": "yiddish",
}  # fmt: skip
_LIBRARY_CODES = {"no": "nb", "fil": "tl", "sr": "hbs", "hr": "hbs", "bs": "hbs", "sh": "hbs"}
_MIN_STEM = 3
_LAST_VOWEL = regex.compile(r"[aeiouyаеиіоуыэюяαεηιοω]\p{M}*$")

# Regular case endings, for foreign names and for languages that the libraries lack. They are model-written.
_ENDINGS = {
    "az": "d[aə]n?|n?[ıiuü]n?|y?[aə]|(?:d[aə])?d[ıiuü]r",
    "bn": "(?:ট[িা]|গুল[িো])?(?:য়|য়ের|তে|ে|ের|র|কে)?[ইও]?",
    "gu": "માં|ન[ોીાે]|નું|થી",
    "kk": "[дт][ае]н?|н[ае]н|[ндт](?:ың?|ің?)|[ғқ]а|[гк]е",
    "mr": "ा?(?:त|तील|मध्ये|ला|हून|ने|च[ाीे]|च्या)",
    "te": "లో|లోని|క[ిు]|న[ిు]|తో",
    "uz": "dan?|ga|ni|ning|(?:da)?dir",
    "cs": "ho|mu|m",
    "et": "i?(?:s|st|sse|l|lt|le|ks|ga|t)?",
    "tr": "(?:l[ae]r(?:[ıi]n?|[ae])?)?(?:[dt][ae]n?)?(?:[dt][ıiuü]r)?",
    "fi": "i?(?:n|[aä]|ss[aä]|st[aä]|ll[aä]|lt[aä]|lle|ksi)",
    **dict.fromkeys(("da", "de", "en", "nb", "nl", "nn", "sv"), "s"),
}
# Snowball has no Icelandic. These are a noun's case endings, each with or without the article.
_ICELANDIC_ENDING = regex.compile(r"(?<=...)(?:[aiu]r|um?|[ais])?(?:i?n(?:n|s|a|ni|nar|um?|ir|ar|na)|in|i?ð)?$")
# The Turkish dictionary files "Çinli" (Chinese) under "Çin" (China).
_TURKISH_DERIVATION = regex.compile("l[ıiuü]")

# The conjunctions, prepositions and article that are written on to the next word.
_PARTICLES = {
    "ar": regex.compile("[وف]?(?:[بك]?(?:ال)?|لل?)"),
    "he": regex.compile("ו?(?:כש|ש)?(?:[בכל]|מ?ה?)"),
}
_ARTICLES = ("ال", "ה")


class _Word(NamedTuple):
    text: str  # folded, as is the lemma
    lemma: str | None  # None if the dictionary lacks the word
    is_capitalised: bool
    is_name: bool  # its lemma has a capital
    has_digit: bool


class Inflection:
    """One language's word forms. The dictionary decides where it knows both words, and endings where it does not."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._dictionary = _dictionaries() if _has_dictionary(language) else None
        self._stem = cache(_stemmer(language))
        # Plain dicts: a cached method would refer back to this object, and so keep it in memory after use.
        self._words: dict[str, _Word] = {}
        self._tried: dict[tuple[str, bool], tuple[set[str], set[str]]] = {}
        self._hosts: dict[str, dict[str, str]] = {}

    def forms_among(self, words: Set[str], gold: str, is_alone: bool) -> Set[str]:
        """Returns the words that are forms of `gold`. It remembers each, since a choice is sought in every response."""
        tried, forms = self._tried.setdefault((gold, is_alone), (set(), set()))
        if new := words - tried:
            forms.update(word for word in new if self.is_form(word, gold, is_alone))
            tried.update(new)
        return words & forms

    def is_form(self, word: str, gold: str, is_alone: bool) -> bool:
        """The two words keep their case. `is_alone` says that no other word of the gold answer backs the match up."""
        if gold.isdigit() and self._language not in _PARTICLES:
            return word == gold
        found, wanted = self._word(word), self._word(gold)
        if found.text == wanted.text or (self._language in _PARTICLES and self._is_host(found, wanted.text)):
            return True
        # A symbol does not inflect, though the word that it spells may: "He" and "his".
        if len(gold) < (3 if wanted.is_capitalised else 2) or found.has_digit or wanted.has_digit:
            return False
        if found.lemma != wanted.text and found.text[:3] != wanted.text[:3]:
            return False
        if is_alone and wanted.is_capitalised and found.lemma and not (found.is_capitalised or found.is_name):
            # An ordinary word is a form of "Oxygen", but "marched" is not of "March", nor "job" of "Jobs".
            return found.lemma == wanted.text and not wanted.is_name and not gold.isupper()
        if self._language == "tr" and _TURKISH_DERIVATION.match(found.text, len(gold)) and wanted.is_capitalised:
            return False
        if found.lemma == wanted.text or (not is_alone and found.lemma and found.lemma == wanted.lemma):
            return True
        return self._is_other_form(found, wanted)

    def _is_other_form(self, found: _Word, wanted: _Word) -> bool:
        """Compares with a gold word that is not the lemma, since it is inflected itself or not in the dictionary."""
        word, gold = found.text, wanted.text
        shared = _shared(word, gold)
        # A lemma in common is not enough: Italian "sei" (six) is also a form of the same verb as "siete".
        if shared < max(len(gold) - 2, min(len(gold) - 1, 4), _MIN_STEM):
            return False
        if (found.lemma or word) == wanted.lemma:
            return True
        if found.lemma and wanted.lemma:
            return False
        # An ending replaces one last vowel at most. A stemmer cuts deeper, and takes Колумбом for Колумбия.
        if _LAST_VOWEL.search(unicodedata.normalize("NFD", gold)) and (shared < len(gold) - 1 or len(word) < len(gold)):
            return False
        return self._differs_by_ending(word, gold) and not self._is_other_country(word, gold)

    def _differs_by_ending(self, word: str, gold: str) -> bool:
        ending = _ENDINGS.get(self._language)
        if ending and word.startswith(gold) and regex.fullmatch(fold(ending), word[len(gold) :]):
            return True
        stem = self._stem(word)
        return len(stem) >= _MIN_STEM and stem in (self._stem(gold), gold)

    def _is_other_country(self, word: str, gold: str) -> bool:
        """Нигер and Нигерия have one stem. A word belongs to the country whose name it keeps more of."""
        if gold not in self._countries:
            return False
        names = [name for name in self._countries if name[:3] == gold[:3] and self._differs_by_ending(word, name)]
        return gold != max([gold, *names], key=lambda name: (_shared(word, name), -len(name)))

    @cached_property
    def _countries(self) -> set[str]:
        from babel import Locale, localedata

        code = "hr" if self._language == "hbs" else self._language
        return set(map(fold, Locale(code).territories.values())) if localedata.exists(code) else set()

    def _is_host(self, found: _Word, gold: str) -> bool:
        """Whether the word is the gold word after particles. A gold word may have the Arabic article or lack it."""
        gold = gold.removeprefix("ال") if len(gold) > 4 else gold
        particles = self._hosts_of(found.text).get(gold)
        if particles is None or gold.isdigit():
            return particles is not None
        # A short word is often the end of another: כלב (dog) is not "as a לב" (heart).
        return len(gold) > 3 or (len(gold) > 1 and (particles in ("", *_ARTICLES) or found.lemma in (None, gold)))

    def _hosts_of(self, word: str) -> dict[str, str]:
        """Returns each word that this one could be with particles before it, and those particles."""
        if word in self._hosts:
            return self._hosts[word]
        hosts = self._hosts[word] = {}
        for cut in range(min(len(word), 5)):
            if _PARTICLES[self._language].fullmatch(word[:cut]):
                host = word[cut:]
                # The last is the singular of a regular Arabic feminine plural.
                for form in (host, self._word(host).lemma or host, regex.sub("ات$", "ة", host)):
                    hosts.setdefault(form, word[:cut])
        return hosts

    def _word(self, word: str) -> _Word:
        if word not in self._words:
            lemma = self._dictionary.get_lemma(word, self._language) if self._dictionary else None
            is_name, has_digit = bool(lemma and lemma[0].isupper()), any(map(str.isdigit, word))
            self._words[word] = _Word(fold(word), lemma and fold(lemma), word[0].isupper(), is_name, has_digit)
        return self._words[word]


def inflection_of(code: str) -> Inflection | None:
    """Only the last two languages are kept in memory, so work language by language."""
    language = _library_code(code)
    return _load(language) if language else None


def has_inflection(code: str) -> bool:
    return _library_code(code) is not None


_load = lru_cache(maxsize=2)(Inflection)


@cache
def _library_code(code: str) -> str | None:
    """Egyptian Arabic goes by the rules of Arabic."""
    language = str(find_language(code))
    names = (_LIBRARY_CODES.get(name, name) for name in (language, macrolanguage(language)) if name)
    return next((name for name in names if name in _STEMMERS | _ENDINGS or _has_dictionary(name)), None)


@cache
def _dictionaries() -> "DictionaryLookupStrategy":
    """Unpacking a dictionary takes seconds, so simplemma keeps each as a trie in the user's cache folder."""
    from simplemma.strategies import DictionaryLookupStrategy
    from simplemma.strategies.dictionaries import TrieDictionaryFactory

    return DictionaryLookupStrategy(TrieDictionaryFactory(cache_max_size=2))


def _has_dictionary(language: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return language in SUPPORTED_LANGUAGES


def _stemmer(language: str) -> Callable[[str], str]:
    """Returns a function from a folded word to its stem."""
    import snowballstemmer

    if language == "is":
        return lambda word: _ICELANDIC_ENDING.sub("", word, count=1)
    return snowballstemmer.stemmer(_STEMMERS[language]).stemWord if language in _STEMMERS else str


def _shared(one: str, other: str) -> int:
    """Counts how many first letters two words have in common."""
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
