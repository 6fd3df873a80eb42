"""Words with their part of speech, from LINSPECTOR or CoNLL-U."""

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

import pyarrow as pa

from glottoscope.corpora.conllu import Sentence, read_conllu
from glottoscope.corpora.conllu_folders import (
    SPLITS,
    Files,
    conllu_files,
    files_by_split,
    read_sentences_by_id,
    tagged_files,
)
from glottoscope.corpora.folders import note_unread
from glottoscope.corpora.schemas import POS_ROWS
from glottoscope.corpora.selection import Languages, one_code_per_language
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import language_key, tidy_code
from glottoscope.notes import Notes
from glottoscope.text_files import read_lines

_SEED = 0
# LINSPECTOR quotes nothing, but a spreadsheet wraps a sentence that has quotes, and doubles them.
_SPREADSHEET_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)+"')

Word = tuple[str, int, int, str, str | None]  # sentence, start, end, label, sent_id


def read_pos(folder: Path, languages: Languages, limit: int | None, notes: Notes) -> pa.Table:
    """`POS_ROWS`. `limit` caps each LINSPECTOR split's rows, or CoNLL-U's sentences before the split."""
    read = _read_treebanks if conllu_files(folder) else _read_linspector
    rows = pa.concat_tables(read(folder, languages, limit, notes))
    spellings: dict[str, str] = {}
    for label in rows["label"].unique().to_pylist():
        if spellings.setdefault(label.casefold(), label) != label:
            raise GlottoscopeError(
                f"{folder} has both the labels {spellings[label.casefold()]!r} and {label!r}, which would be "
                "two parts of speech. Spell them alike."
            )
    return rows


def _split_table(language: str, split: str, words: Iterable[Word], if_empty: str) -> pa.Table:
    rows = [dict(zip(POS_ROWS.names, (language, split, *word), strict=True)) for word in words]
    if not rows:
        raise GlottoscopeError(if_empty)
    return pa.Table.from_pylist(rows, POS_ROWS)


def _read_linspector(folder: Path, languages: Languages, limit: int | None, notes: Notes) -> Iterator[pa.Table]:
    subfolders: dict[str, Path] = {}
    for path in sorted({file.parent for split in SPLITS for file in folder.glob(f"[!.]*/{split}.txt")}):
        language_key(path.name, f"{path}: the folder must be named after its language")
        if subfolders.setdefault(tidy_code(path.name), path) != path:
            raise GlottoscopeError(f"{path}: another folder has the same language code. Remove one.")
    if not subfolders:
        raise GlottoscopeError(
            f"{folder} is not a folder of part-of-speech data. Give a folder of .conllu files, or one with a "
            "subfolder per language that holds train.txt, dev.txt and test.txt."
        )

    note_unread(folder, (path / f"{split}.txt" for path in subfolders.values() for split in SPLITS), notes)

    def size(code: str) -> int:
        return sum(path.stat().st_size for path in subfolders[code].glob("*.txt"))

    for language, code in one_code_per_language(subfolders, languages, size, folder, notes).items():
        # LINSPECTOR's own splits are by row, so most of its test words share a sentence with training words.
        words = [word for split in SPLITS for word in _linspector_words(subfolders[code] / f"{split}.txt")]
        splits = _shuffle_into_splits({word[0] for word in words})
        for split in SPLITS:
            yield _split_table(
                language,
                split,
                islice((word for word in words if splits[word[0]] == split), limit),
                f"{subfolders[code]}: its {len(splits)} distinct sentences leave the {split} split empty. "
                "Give at least 4.",
            )


def _shuffle_into_splits(sentences: Iterable[str]) -> dict[str, str]:
    """sentence -> split, 70/20/10, whatever their order."""
    names = sorted(sentences)
    random.Random(_SEED).shuffle(names)
    train, dev, _ = _split_ends(len(names))
    return {name: SPLITS[(at >= train) + (at >= dev)] for at, name in enumerate(names)}


def _split_ends(n_sentences: int) -> tuple[int, int, int]:
    return n_sentences * 7 // 10, n_sentences * 9 // 10, n_sentences


def _linspector_words(path: Path) -> Iterator[Word]:
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        cells = line.rstrip().split("\t")
        if len(cells) != 3 or not cells[1].strip().isdecimal():
            raise GlottoscopeError(
                f"{path}, line {number}: not a LINSPECTOR row. Write a sentence, a word's index from 0 and "
                "its label, with tabs between them, no quotes around them and no header."
            )
        text = cells[0][1:-1].replace('""', '"') if _SPREADSHEET_QUOTED.fullmatch(cells[0]) else cells[0]
        words, index = text.split(" "), int(cells[1])
        if index >= len(words) or not all(words[: index + 1]):
            raise GlottoscopeError(
                f"{path}, line {number}: cannot find word {index} of the sentence. Count words from 0, with "
                "single spaces between them and none before the first."
            )
        start = sum(len(word) + 1 for word in words[:index])
        yield text.rstrip(" "), start, start + len(words[index]), cells[2].strip(), None


def _read_treebanks(folder: Path, languages: Languages, limit: int | None, notes: Notes) -> Iterator[pa.Table]:
    files = tagged_files(folder, languages, notes)
    presplit = {language: found for language in files if (found := files_by_split(files[language]))}
    treebanks = read_sentences_by_id({key: own for key, own in files.items() if key not in presplit}, is_parallel=False)
    splits = _assign_splits(treebanks, limit)
    if presplit:
        notes.details["with_their_own_splits"] = list(presplit)
    for language in files:
        if language in presplit:
            by_split = _read_own_splits(presplit[language], limit)
        else:
            chosen = [name for name in splits if name in treebanks[language]][:limit]
            by_split = {own: [treebanks[language][name] for name in chosen if splits[name] == own] for own in SPLITS}
        earlier: set[str] = set()
        for split, own in by_split.items():
            members = [sentence for sentence in own if sentence.text not in earlier]
            notes.leave_out("dev or test sentence whose text is in an earlier split too", len(own) - len(members))
            earlier |= {sentence.text for sentence in own}
            yield _split_table(
                language,
                split,
                (word for sentence in members for word in _tagged_words(sentence, notes)),
                f"{folder}: the {sum(map(len, by_split.values()))} sentences in {language} leave the {split} split "
                "without a tagged word. Give at least 4 sentences with UPOS tags, or raise `limit`.",
            )


def _read_own_splits(files: Files, limit: int | None) -> dict[str, list[Sentence]]:
    """`limit` is shared out 70/20/10. The sent_ids go, since unrelated treebanks all have a `train-s1`."""
    sizes: list[int | None] = [None] * 3
    if limit is not None:
        sizes = [end - start for start, end in pairwise((0, *_split_ends(limit)))]
    return {
        split: [
            replace(sentence, id="")
            for sentence in islice((own for path in files[split] for own in read_conllu(path, is_parallel=False)), size)
        ]
        for split, size in zip(SPLITS, sizes, strict=True)
    }


def _assign_splits(treebanks: dict[str, dict[str, Sentence]], limit: int | None) -> dict[str, str]:
    """sent_id -> split, 70/20/10, for the sentences within `limit`.

    The first language that has a sentence (English, if it does) decides for all. So translations stay
    together, and a treebank that shares no sentence is limited and split on its own.
    """
    splits: dict[str, str] = {}
    seen: set[str] = set()
    for language in sorted(treebanks, key=lambda language: language != "en"):
        sentences = treebanks[language]
        room = None if limit is None else max(0, limit - len(splits.keys() & sentences.keys()))
        splits |= _shuffle_into_splits(islice((name for name in sentences if name not in seen), room))
        seen.update(sentences)
    return splits


def _tagged_words(sentence: Sentence, notes: Notes) -> Iterator[Word]:
    spans = sentence.spans()
    if spans is None:
        notes.leave_out("sentence whose tokens do not spell its text")
        return
    for token, (start, end) in zip(sentence.tokens, spans, strict=True):
        label = sentence.words[token.first - 1].upos
        if token.first != token.last:
            notes.leave_out("multiword token")
        elif label in ("", "_"):
            notes.leave_out("word without a part of speech")
        else:
            yield sentence.text, start, end, label, sentence.id or None
