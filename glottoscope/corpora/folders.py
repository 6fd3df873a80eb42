"""Folders with a file per language."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from glottoscope.corpora.names import (
    is_doubtful,
    is_other_word,
    leading_language,
    trailing_language,
    with_capital_regions,
)
from glottoscope.corpora.selection import Languages
from glottoscope.corpora.tables import TABLE_ENDINGS, note_names
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, language_key, language_name, script_key, tidy_code, variant
from glottoscope.notes import Notes
from glottoscope.text_files import ending, plain_name

_SPLITS = ("dev", "devtest", "test", "train")
_HIDDEN = re.compile(r"[.~]|__MACOSX$")
_ABOUT = re.compile(r"readme|licen[cs]e", re.IGNORECASE)


def visible(folder: Path) -> list[Path]:
    """What is in it, without hidden files and spreadsheets' locks. A file has nothing in it."""
    return sorted(path for path in (folder.iterdir() if folder.is_dir() else ()) if not _HIDDEN.match(path.name))


def is_table(path: Path) -> bool:
    return ending(path) in TABLE_ENDINGS


def is_conllu(path: Path) -> bool:
    return ending(path) == ".conllu"


def is_plain_text(path: Path) -> bool:
    """`de.txt`, FLORES's `deu_Latn.devtest`, or `devtest.deu_Latn`."""
    return ending(path)[1:] in ("txt", *_SPLITS) or (plain_name(path).stem in _SPLITS and not is_table(path))


def files_of_kind(folder: Path, is_kind: Callable[[Path], bool]) -> list[Path]:
    """Lists the folder's files of one kind, without the notes that come with a corpus."""
    return [path for path in visible(folder) if is_kind(path) and not _ABOUT.match(path.name) and not path.is_dir()]


def corpus_files(path: Path) -> list[Path]:
    """Every file that reading this one, or this folder, may open."""
    own = files_of_kind(path, lambda file: is_table(file) or is_conllu(file) or is_plain_text(file))
    # Subfolders are a release's treebanks, or LINSPECTOR's languages.
    inner = (files_of_kind(one, is_conllu) or files_of_kind(one, is_plain_text) for one in visible(path))
    return own + [file for files in inner for file in files] if path.is_dir() else [path]


def note_unread(folder: Path, read: Iterable[Path], notes: Notes) -> None:
    """Notes what the folder has beside these files. A subfolder with none of them is named as a whole."""
    used = {own for path in read for own in (path, *path.parents)}
    inside = [folder, *(path for path in used if folder in path.parents)]
    unread = (path for own in inside for path in visible(own) if path not in used and not _ABOUT.match(path.name))
    note_names(notes, "files_ignored", (path.relative_to(folder).as_posix() + "/" * path.is_dir() for path in unread))


def files_by_code(files: list[Path], languages: Languages) -> dict[str, list[Path]]:
    """Sorts files by the language that starts their names (`arb_Latn.txt`) or ends them (`ref.srp-Latn.txt`).

    It is the end that tells more of the files apart. A file without a language there is left out.
    """
    stems = dict(zip(files, with_capital_regions([_stem(path) for path in files]), strict=True))
    leading, trailing = (
        {path: code for path in files if (code := find(stems[path])) and not is_other_word(code, languages or ())}
        for find in (_leading_code, _trailing_code)
    )
    codes = leading
    if _distinctness(trailing) > _distinctness(leading):
        # Of equally full variants the first is used, which should be NTREX's `eng` and not its `eng-GB`.
        codes = dict(sorted(trailing.items(), key=lambda item: variant(item[1])[1] is not None))
    codes = _without_needless_regions(codes)
    found = defaultdict(list)
    for path in files:
        if path not in codes and re.fullmatch("[a-z]{2}(-[A-Z]{2})?", _stem(path)):
            language_key(_stem(path), f"{path}: the file name must be its language")
    for path, code in codes.items():
        if languages is None and _stem(path).lower() == code and is_doubtful(code, codes.values()):
            raise GlottoscopeError(
                f"{path} could be in {language_name(language_key(code, str(path)))}, or be something else. "
                "List the folder's languages under `languages`, or move the file."
            )
        found[code].append(path)
    return dict(found)


def _distinctness(codes: dict[Path, str]) -> tuple[int, int]:
    """Languages count before variants: `en-de.csv` beside `en-fr.csv` is not the English of Germany."""
    return len(set(map(find_language, codes.values()))), len(set(codes.values()))


def require_files(found: dict[str, list[Path]], folder: Path, example: str) -> dict[str, list[Path]]:
    if not folder.is_dir():
        raise GlottoscopeError(f"{folder} is not a folder. Give one with a file per language, such as {example}.")
    if not found:
        inside = ", ".join(path.name + "/" * path.is_dir() for path in visible(folder))[:200] or "nothing"
        raise GlottoscopeError(
            f"{folder} has no file that is named after its language, such as {example}. It has {inside}. "
            "Rename the files, or give the folder that holds them. The path of questions can also show where the "
            "language is, as in data/{language}/test.tsv."
        )
    return found


def tables_in(path: Path, language: str | None, languages: Languages, notes: Notes) -> list[tuple[Path, str | None]]:
    """A file, or a folder's tables, each with the language that its name gives, if any, or the source's `language`."""
    files = files_of_kind(path, is_table) if path.is_dir() else [path]
    found = files_by_code(files, languages) if path.is_dir() else {}
    codes = {file: code for code, own in found.items() for file in own}
    if len(found) < 2:  # with no other language beside it, my_answers.csv would be Burmese
        codes = {file: code for file in files if (code := _whole_name_code(file))}
    if not path.is_dir():
        return [(path, language or codes.get(path))]
    files = list(codes) if len(found) > 1 else files
    if not files:
        require_files({}, path, "de.csv")
    note_unread(path, files, notes)
    return [(file, codes.get(file, language)) for file in files]


def _whole_name_code(path: Path) -> str | None:
    own = leading_language(_stem(path))
    return own.code if own and not own.rest and not is_other_word(own.code) and not is_doubtful(own.code, ()) else None


def _stem(path: Path) -> str:
    name = plain_name(path)
    return name.suffix[1:] if name.stem in _SPLITS and not is_table(path) and not is_conllu(path) else name.stem


def _leading_code(stem: str) -> str | None:
    """Reads the code or language name before the first "_" or ".": `de-CH-1996`, `old english`."""
    first, own = re.split(r"[_.]", stem)[0], leading_language(stem)
    is_longer = own and len(stem) - len(own.rest) > len(first) + 1
    return own.code if own and (is_longer or not find_language(first)) else find_language(first) and tidy_code(first)


def _trailing_code(stem: str) -> str | None:
    own = trailing_language(stem)
    return own.code if own else None


def _without_needless_regions(codes: dict[Path, str]) -> dict[Path, str]:
    """`pt_BR.tsv` is `pt`, unless the region tells it from another file or implies a script, as in `zh_TW.tsv`."""

    def shortened(path: Path, code: str) -> str:
        short, _, region = code.rpartition("-")
        is_alone = sum(find_language(other) == find_language(code) for other in set(codes.values())) == 1
        is_extra = region == variant(code)[1] and f"_{region.lower()}" in path.name.lower()
        return short if is_extra and is_alone and script_key(short) == script_key(code) else code

    return {path: shortened(path, code) for path, code in codes.items()}
