"""One key per language: the shortest BCP 47 subtag after macrolanguage normalisation."""

import re
from functools import cache

import langcodes
from langcodes.data_dicts import LIKELY_SUBTAGS, MACROLANGUAGES, NORMALIZED_MACROLANGUAGES

from glottoscope.errors import GlottoscopeError

_NOT_LANGUAGES = {"und", "zxx", "mul", "mis"}
_UNIDENTIFIED = _NOT_LANGUAGES | {"", "un", "xx", "xxx", "zzp", "unknown"}
_ALSO_USUAL = {("ko", "Hang"), ("zh", "Hani")}  # CLDR says Kore and Hans
_MAIN_MEMBERS = {
    macro: member for member, macro in NORMALIZED_MACROLANGUAGES.items() if MACROLANGUAGES.get(member) == macro
} | {"fil": "tgl"}  # `tl` normalises to `fil`, of whose grammar URIEL knows nothing


@cache
def _codes_by_name(kind: str = "language") -> dict[str, str]:
    """English names, of languages, scripts or territories."""
    from language_data.names import load_trie
    from language_data.util import data_filename

    names = load_trie(data_filename(f"trie/en/name_to_{kind}.marisa"))
    return {name: code.decode() for name, code in names.items()}


def _named(name: str) -> str:
    """Returns the code for `german`, `chinese (simplified)` or `portuguese (brazil)`; empty if there is none."""
    languages = _codes_by_name()
    if name in languages or not (parts := re.fullmatch(r"(.+?) ?\((.+)\)", name)):
        return languages.get(name, "")
    name, detail = parts.groups()
    if (code := languages.get(f"{detail} {name}") or languages.get(f"{name} {detail}")) or name not in languages:
        return code or ""
    subtag = _codes_by_name("script").get(detail.removesuffix(" script")) or _codes_by_name("territory").get(detail)
    if subtag:
        return f"{languages[name]}-{subtag}"
    return detail if find_language(detail) == find_language(name) else ""


def _parse(code: str) -> langcodes.Language | None:
    tag = code.strip().replace("_", "-")
    if not langcodes.tag_is_valid(tag):
        tag = _named(tag.casefold().replace("-", " "))
    if not langcodes.tag_is_valid(tag):
        return None
    parsed = langcodes.Language.get(tag)
    is_language = parsed.language and parsed.language not in _NOT_LANGUAGES and len(parsed.language) <= 3
    return parsed if is_language else None


@cache
def find_language(code: str) -> str | None:
    """Returns the key of a code or an English name (`arb`, `ar`, `arabic`), or None if it is neither."""
    parsed = _parse(code)
    return parsed.prefer_macrolanguage().language if parsed else None


def member(code: str) -> str | None:
    """Returns the member that a code names, where its key is a macrolanguage's: `tw` for `twi_Latn`."""
    parsed = _parse(code)
    return parsed.language if parsed and parsed.language != find_language(code) else None


def language_key(code: str, place: str) -> str:
    """Like `find_language`, but an unknown code is an error that names `place`."""
    key = find_language(code)
    if key is None:
        raise GlottoscopeError(
            f"{place}: {code[:40]!r} is not a language code. Use an ISO 639 or BCP 47 code, such as en, deu or zh-TW."
        )
    return key


@cache
def tidy_code(code: str) -> str:
    """Returns a file's own code in its usual spelling, so that `ZH_tw` is `zh-TW`. `iw` stays `iw`."""
    tag = code.strip().replace("_", "-")
    return langcodes.Language.get(tag, normalize=False).to_tag() if langcodes.tag_is_valid(tag) else tag.lower()


@cache
def variant(code: str) -> tuple[str | None, str | None]:
    """Returns the script and region that a code names: (None, "BR") for `pt-br`."""
    parsed = _parse(code)
    return (parsed.script, parsed.territory) if parsed else (None, None)


@cache
def usual_script(code: str) -> str | None:
    """Returns the script that CLDR thinks likely for a code's language: `Arab` for `ar-Latn`, `Hans` for `zh-TW`."""
    key = find_language(code)
    # For a language that it does not list, CLDR would answer with the script of English.
    return langcodes.Language.get(LIKELY_SUBTAGS[key]).script if key in LIKELY_SUBTAGS else None


@cache
def code_script(code: str) -> str | None:
    """Returns the script that a code names or implies: `Latn` for `hi-Latn`, `Deva` for `hi`, `Hant` for `zh-TW`."""
    script, region = variant(code)
    regional = LIKELY_SUBTAGS.get(f"{find_language(code)}-{region}")
    return script or (langcodes.Language.get(regional).script if regional else usual_script(code))


def script_key(code: str) -> str:
    """Returns a code's key, with its script if that is not the usual one: `zh` for `zh-CN`, `zh-Hant` for `zh-TW`."""
    language, script = str(find_language(code)), code_script(code)
    is_usual = script == usual_script(code) or (language, script) in _ALSO_USUAL
    return language if is_usual else f"{language}-{script}"


def base_language(key: str) -> str:
    """`ar` for both `ar` and `ar-Latn`."""
    return key.partition("-")[0]


def is_selected(code: str, choice: str) -> bool:
    """Whether one of a study's `languages` covers a file's code: `zh` and `zh-Hant` cover `zh-TW`; `zh-CN` does not."""
    script, region = variant(choice)
    is_in_script = script is None or script_key(choice) == script_key(code)
    return find_language(choice) == find_language(code) and is_in_script and region in (None, variant(code)[1])


def is_unidentified(label: str) -> bool:
    """Whether an identifier's label says "no language": `un`, `xxx`, `und_Zyyy`, `zxx_Latn`, `Unknown`."""
    return label.removeprefix("__label__").strip().lower().replace("_", "-").split("-")[0] in _UNIDENTIFIED


def label_language(label: str) -> str | None:
    """Returns the key for an identifier's label (`__label__cmn_Hani`, `iw`), or None if it names no known language."""
    return None if is_unidentified(label) else find_language(label.removeprefix("__label__"))


def language_name(key: str) -> str:
    language, _, script = key.partition("-")
    return langcodes.Language.make(language=language, script=script or None).display_name()


def is_widely_known(key: str) -> bool:
    """Whether it is among the few hundred languages whose speakers CLDR counts."""
    return len(key) == 2 or langcodes.Language.make(language=key).speaking_population() > 0


def iso639_3(key: str) -> str:
    return key if len(key) == 3 else langcodes.Language.make(language=key).to_alpha3()


def macrolanguage(key: str) -> str | None:
    """Returns the macrolanguage that `key` is a member of (`no` for `nb`, `sh` for `hr`)."""
    return MACROLANGUAGES.get(key)


def main_member(key: str) -> str | None:
    """Returns the ISO 639-3 code of the language that a macrolanguage stands for (`cmn` for `zh`)."""
    member = _MAIN_MEMBERS.get(key)
    return iso639_3(member) if member else None
