"""Paths with `{language}`, which stand for a file in each language."""

import glob
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from glottoscope.corpora.names import is_other_word
from glottoscope.corpora.selection import Languages, select_codes
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, tidy_code
from glottoscope.notes import Notes
from glottoscope.text_files import plain_name

LANGUAGE_PART = "{language}"


class LanguageFiles(NamedTuple):
    chosen: dict[str, Path]  # by code: those of the study's languages, and that of the reference language
    codes: tuple[str, ...]  # all that the data set has
    ignored: tuple[str, ...]  # names that fit, with something else in the language's place

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(self.chosen.values())


def files_in_layout(
    layout: str,
    names: Iterable[str],
    languages: Languages,
    path_of: Callable[[str], Path],
    place: object,
    reference: str = "en",
) -> LanguageFiles:
    """Chooses among a data set's file names. `path_of` is called only for those that are chosen.

    The `reference` language's file is chosen in any study: a judge is shown the English prompts.
    """
    first, *others = map(re.escape, layout.split(LANGUAGE_PART))
    fitting = re.compile(first + "(?P<code>[^/]+)" + "(?P=code)".join(others))
    by_code: dict[str, str] = {}
    ignored = []
    for found in filter(None, map(fitting.fullmatch, sorted(names))):
        if find_language(found["code"]) is None or is_other_word(found["code"], languages or ()):
            ignored.append(found["code"])
        elif (other := by_code.setdefault(tidy_code(found["code"]), found[0])) != found[0]:
            raise GlottoscopeError(f"{place}: {other} and {found[0]} are in one language. Remove one.")
    if not by_code:
        raise GlottoscopeError(
            f"{place}: there is no such file with a language code in place of {LANGUAGE_PART}. Check the path."
        )
    wanted = select_codes(by_code, languages, place, Notes())
    wanted += [code for code in by_code if find_language(code) == reference]
    chosen = {code: path_of(name) for code, name in by_code.items() if code in wanted}
    own_name = next(part for part in layout.split("/") if LANGUAGE_PART in part)
    return LanguageFiles(chosen, tuple(by_code), tuple(own_name.replace(LANGUAGE_PART, own) for own in ignored))


def local_files(layout: Path, languages: Languages) -> LanguageFiles:
    pattern = "*".join(map(glob.escape, str(layout).split(LANGUAGE_PART)))
    paths = map(Path, glob.glob(pattern))  # noqa: PTH207, since Path.glob takes no absolute pattern
    return files_in_layout(
        layout.as_posix(), [own.as_posix() for own in paths if own.is_file()], languages, Path, layout
    )


def layout_name(layout: Path) -> str:
    """Returns the data set's name: `mgsm` for both `mgsm_{language}.tsv` and `mgsm/{language}/test.tsv`."""
    part = next(own for own in (*reversed(layout.parents), layout) if LANGUAGE_PART in own.name)
    name = plain_name(part).stem if part == layout else part.name
    return name.replace(LANGUAGE_PART, "").strip("-_. ") or part.parent.resolve().name
