"""Parallel treebanks, with surface tokens as the leaves of their trees."""

import unicodedata
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.corpora.brackets import escape, format_tree
from glottoscope.corpora.conllu import Sentence, Token
from glottoscope.corpora.conllu_folders import read_conllu_folder, shared_ids
from glottoscope.corpora.gold_trees import gold_tree, top_down
from glottoscope.corpora.schemas import TREEBANKS
from glottoscope.corpora.selection import Languages
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes

_MISSPELT = "sentence whose tokens do not spell its text"
_NOT_A_TREE = "sentence whose heads are not a tree"


def read_treebanks(folder: Path, languages: Languages, limit: int | None, notes: Notes) -> pa.Table:
    """`TREEBANKS`: the first `limit` sentences that are sound in every language."""
    treebanks = read_conllu_folder(folder, languages, notes)
    shared = shared_ids(treebanks, notes)
    if not shared:
        raise GlottoscopeError(
            f"{folder}: no sent_id is in all of {', '.join(treebanks)}. Trees need parallel treebanks: "
            "give a sentence and its translations the same sent_id."
        )
    kept, faults = [], []
    for name in shared:
        if fault := _first_fault({language: sentences[name] for language, sentences in treebanks.items()}):
            reason, place = fault
            notes.leave_out(reason)
            faults.append(f"{reason} ({place})")
        else:
            kept.append(name)
    if not kept:
        raise GlottoscopeError(
            f"{folder}: no sentence is usable in every language. The first is a {faults[0]}. "
            "Each needs FORMs that spell its `# text`, and HEADs that lead to one root."
        )
    if faults:
        notes.details["first_faults"] = faults[:10]
    return pa.concat_tables(
        pa.Table.from_pylist([_row(language, sentences[name]) for name in kept[:limit]], TREEBANKS)
        for language, sentences in treebanks.items()
    )


def _first_fault(translations: dict[str, Sentence]) -> tuple[str, str] | None:
    """(reason, place)"""
    for language, sentence in translations.items():
        place = f"{sentence.id}, line {sentence.line} of the {language} file"
        if sentence.spans() is None:
            return _MISSPELT, place
        if _token_heads(sentence) is None:
            return _NOT_A_TREE, place
    return None


def _token_heads(sentence: Sentence) -> list[int] | None:
    """A multiword token is attached where its word nearest the root is (the first of them, on a tie)."""
    word_heads = [word.head - 1 for word in sentence.words if word.head is not None]
    order = top_down(word_heads) if len(word_heads) == len(sentence.words) else None
    if order is None:
        return None
    token_of = [index for index, token in enumerate(sentence.tokens) for _ in range(token.first, token.last + 1)]
    heads: dict[int, int] = {}
    for word in order:
        heads.setdefault(token_of[word], token_of[word_heads[word]] if word_heads[word] >= 0 else -1)
    return [heads[token] for token in range(len(sentence.tokens))]


def _row(language: str, sentence: Sentence) -> dict[str, Any]:
    spans, heads = sentence.spans(), _token_heads(sentence)
    assert spans and heads
    sizes, leaves = gold_tree(heads)
    return {
        "language": language,
        "sentence_id": sentence.id,
        "text": sentence.text,
        "starts": [start for start, _ in spans],
        "ends": [end for _, end in spans],
        "heads": heads,
        "gold_tree": format_tree(sizes, (escape(sentence.text[slice(*spans[token])]) for token in leaves)),
        "is_punctuation": [_is_punctuation(sentence, token) for token in sentence.tokens],
    }


def _is_punctuation(sentence: Sentence, token: Token) -> bool:
    """By its UPOS tag, or by its characters where it has none."""
    tags = {word.upos.upper() for word in sentence.words[token.first - 1 : token.last]}
    if tags <= {"", "_"}:
        return all(unicodedata.category(character).startswith("P") for character in token.form)
    return tags == {"PUNCT"}
