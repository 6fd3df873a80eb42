"""Folders of CoNLL-U: one's own, or a release of Universal Dependencies, which has a subfolder for each treebank."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from glottoscope.corpora.conllu import Sentence, read_conllu
from glottoscope.corpora.folders import files_by_code, files_of_kind, is_conllu, note_unread, require_files, visible
from glottoscope.corpora.selection import Languages, one_code_per_language
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language
from glottoscope.notes import Notes

SPLITS = ("train", "dev", "test")
_RELEASED = re.compile(r"([a-z]{2,3})_(\w+)-ud-")  # de_gsd-ud-train.conllu
_SPLIT = re.compile(r"(?<![^-_.])(train|dev|test)(?=[-_.])")

Files = dict[str, list[Path]]  # by code or language
Treebanks = dict[str, dict[str, Sentence]]  # language -> sent_id -> sentence, in file order


def conllu_files(folder: Path) -> list[Path]:
    """Lists the folder's own CoNLL-U files, or else those of its treebanks' subfolders."""
    released = (file for own in visible(folder) for file in files_of_kind(own, is_conllu) if _RELEASED.match(file.name))
    return files_of_kind(folder, is_conllu) or list(released)


def files_by_split(files: list[Path]) -> Files | None:
    """If the files are a treebank's own train, dev and test sets."""
    found = defaultdict(list)
    for path in files:
        found[split[1] if (split := _SPLIT.search(path.name)) else ""].append(path)
    return found if found.keys() == set(SPLITS) else None


def parallel_files(folder: Path, languages: Languages, notes: Notes) -> Files:
    """Keeps only PUD of a release. Its other treebanks are no translations, though some share ids."""

    def shared(files: Files) -> Files:
        by_name = {code: _treebanks(own) for code, own in files.items()}
        kept = {code: found for code, own in by_name.items() if (found := own.get("pud", []) + own.get("", []))}
        if not kept:
            raise GlottoscopeError(
                f"{folder} has treebanks of Universal Dependencies, but not PUD, whose sentences are translations of "
                "each other. If these are too, put them in one folder under names such as de.conllu."
            )
        return kept

    return _chosen(folder, languages, notes, shared)


def tagged_files(folder: Path, languages: Languages, notes: Notes) -> Files:
    """Picks each language's largest treebank that has its own splits, or else its largest."""

    def best(files: list[Path]) -> list[Path]:
        options = list(_treebanks(files).values())
        if len(options) == 1 or (files[0].parent == folder and not any(map(files_by_split, options))):
            return files
        return max(options, key=lambda own: (_has_words(own[0]), bool(files_by_split(own)), _size(own)))

    return _chosen(folder, languages, notes, lambda files: {code: best(own) for code, own in files.items()})


def _chosen(folder: Path, languages: Languages, notes: Notes, narrow: Callable[[Files], Files]) -> Files:
    found, files = conllu_files(folder), defaultdict(list)
    for path in found:
        # Codes from qaa to qtz are private: a release has them for mixed languages.
        if (name := _RELEASED.match(path.name)) and find_language(name[1]) and not re.match("q[a-t].", name[1]):
            files[name[1]].append(path)
    for code, own in files_by_code([path for path in found if not _RELEASED.match(path.name)], languages).items():
        files[code] = sorted(files[code] + own)
    kept = narrow(require_files(dict(files), folder, "en.conllu"))
    note_unread(folder, (path for own in kept.values() for path in own), notes)
    chosen = one_code_per_language(kept, languages, lambda code: _size(kept[code]), folder, notes)
    return {language: kept[code] for language, code in chosen.items()}


def _treebanks(files: list[Path]) -> Files:
    found = defaultdict(list)
    for path in files:
        found[name[2] if (name := _RELEASED.match(path.name)) else ""].append(path)
    return found


def _size(files: list[Path]) -> int:
    return sum(path.stat().st_size for path in files)


def _has_words(path: Path) -> bool:
    """A treebank whose text needs a licence is released with `_` for every word."""
    first = next(read_conllu(path, is_parallel=False), None)
    return first is not None and any(token.form != "_" for token in first.tokens)


def read_sentences_by_id(files: Files, is_parallel: bool = True) -> Treebanks:
    """A language can have several files. A sentence without a sent_id goes by its position."""
    treebanks: Treebanks = {language: {} for language in files}
    for language, sentences in treebanks.items():
        for path in files[language]:
            for sentence in read_conllu(path, is_parallel):
                if sentences.setdefault(sentence.id or f"# {len(sentences)}", sentence) != sentence:
                    raise GlottoscopeError(
                        f"{path}, line {sentence.line}: another {language} sentence has the sent_id "
                        f"{sentence.id}. Give each its own."
                    )
        if not sentences:
            raise GlottoscopeError(f"{files[language][0]} has no sentences. Fill it or remove it.")
    return treebanks


def read_conllu_folder(folder: Path, languages: Languages, notes: Notes) -> Treebanks:
    return read_sentences_by_id(parallel_files(folder, languages, notes))


def shared_ids(treebanks: Treebanks, notes: Notes) -> list[str]:
    """The sent_ids that every language has, in the order of the English file, or else of the first."""
    order = treebanks.get("en") or next(iter(treebanks.values()))
    shared = [name for name in order if all(name in sentences for sentences in treebanks.values())]
    notes.leave_out("sentence missing in some language", len(set().union(*treebanks.values())) - len(shared))
    return shared
