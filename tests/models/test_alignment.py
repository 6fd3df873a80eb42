import unicodedata
from types import SimpleNamespace

import pytest
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from glottoscope.corpora.conllu import read_conllu
from glottoscope.errors import GlottoscopeError
from glottoscope.models.alignment import align
from tests.models.tiny import MINILM, SMOLLM2, byte_tokenizer

REAL = {
    "byte-level": SMOLLM2.location,
    "SentencePiece": MINILM.location,
    "WordPiece": "google-bert/bert-base-multilingual-cased",
}


@pytest.fixture(scope="module")
def real():
    return {kind: transformers.AutoTokenizer.from_pretrained(name) for kind, name in REAL.items()}


def pieces(tokenizer, text, words):
    """The subwords of each word, as the tokenizer spells them."""
    spans, end = [], 0
    for word in words:
        start = text.index(word, end)
        end = start + len(word)
        spans.append((start, end))
    [aligned] = align(tokenizer, [text], [spans])
    assert aligned.ids == tokenizer(text)["input_ids"]
    spelled = tokenizer.convert_ids_to_tokens(aligned.ids)
    return [[spelled[position] for position in positions] for positions in aligned.subwords]


def trained(text, pre_tokenizer=None, normalizer=None, post_processor=None, alphabet=()):
    tokenizer = Tokenizer(models.BPE(ignore_merges=True))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, pre_tokenizer
    trainer = trainers.BpeTrainer(initial_alphabet=list(alphabet), show_progress=False)
    tokenizer.train_from_iterator([text], trainer)
    tokenizer.post_processor = post_processor
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer)


def test_all_bytes_of_a_character_belong_to_its_word_and_spaces_and_special_tokens_to_none():
    [aligned] = align(byte_tokenizer("bert"), ["我们 é"], [[(0, 1), (1, 2), (3, 4)]])
    assert aligned.subwords == [[1, 2, 3], [4, 5, 6], [8, 9]]
    assert len(aligned.ids) == 11


def test_a_subword_across_two_words_belongs_to_both(real):
    assert pieces(real["SentencePiece"], "我们", ["我", "们"]) == [["▁我们"], ["▁我们"]]


def test_a_space_inside_a_token_belongs_to_it():
    assert pieces(byte_tokenizer("llama"), "a 1 0", ["a", "1 0"]) == [["a"], ["1", "Ġ", "0"]]


def test_spans_may_overlap_and_come_in_any_order():
    [aligned] = align(byte_tokenizer("llama"), ["abc"], [[(2, 3), (0, 3), (1, 1)]])
    assert aligned.subwords == [[3], [1, 2, 3], []]


def test_a_word_that_the_tokenizer_deletes_gets_no_subword(real):
    assert pieces(real["WordPiece"], "a \u200b b", ["a", "\u200b", "b"]) == [["a"], [], ["b"]]


def test_an_unknown_word_keeps_its_subword(real):
    assert pieces(real["WordPiece"], "a … b", ["…"]) == [["[UNK]"]]


def test_a_tokenizer_that_puts_every_subword_in_word_zero():
    normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    tokenizer = trained("ab", normalizer=normalizer)
    assert set(tokenizer("ab ab b").word_ids()) == {0}
    found = pieces(tokenizer, "ab ab b", ["ab", "ab", "b"])
    assert found == [["▁ab"], ["▁ab"], ["b"]]


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("A cat", ["A", "cat"], [["ĠA"], ["Ġcat"]]),
        ('(" A', ["(", '"', "A"], [['Ġ("'], ['Ġ("'], ["ĠA"]]),
        ("戌  A", ["戌", "A"], [["ĠæĪ", "Į"], ["ĠA"]]),
    ],
)
def test_offsets_that_lose_a_character_to_trimming(text, words, expected):
    tokenizer = trained(
        'A cat (" 我 戒',
        pre_tokenizers.ByteLevel(add_prefix_space=True),
        post_processor=processors.ByteLevel(add_prefix_space=False, trim_offsets=True),
        alphabet=pre_tokenizers.ByteLevel.alphabet(),
    )
    assert tokenizer("A", return_offsets_mapping=True)["offset_mapping"] == [(1, 1)]
    assert pieces(tokenizer, text, words) == expected


@pytest.mark.parametrize("kind", REAL)
def test_control_characters_at_the_start_shift_nothing(real, kind):
    found = pieces(real[kind], "\x01\x10 a b c", ["a", "b", "c"])
    assert [[piece.lstrip("Ġ▁") for piece in word] for word in found] == [["a"], ["b"], ["c"]]


def test_long_text_is_not_cut(real):
    [aligned] = align(real["SentencePiece"], ["a " * 600], [[(1198, 1199)]])
    assert aligned.subwords == [[600]]


def test_no_texts():
    assert align(byte_tokenizer("llama"), [], []) == []


def test_a_tokenizer_without_offsets_is_refused():
    with pytest.raises(GlottoscopeError, match="slow-model gives no character offsets"):
        align(SimpleNamespace(is_fast=False, name_or_path="slow-model"), ["a"], [[(0, 1)]])


def letters(text):
    return "".join(unicodedata.normalize("NFKC", text).replace("\u200d", "").split())


@pytest.fixture(scope="module")
def pud_sample(corpora):
    """From each treebank, every 20th sentence and all with a space inside a token."""
    paths = sorted((corpora / "pud").glob("*.conllu"))
    assert len(paths) == 16
    return [
        sentence
        for path in paths
        for number, sentence in enumerate(read_conllu(path))
        if number % 20 == 0 or any(" " in token.form for token in sentence.tokens)
    ]


@pytest.mark.parametrize("kind", REAL)
def test_every_pud_token_gets_just_the_subwords_that_spell_it(real, pud_sample, kind):
    tokenizer = real[kind]

    def spell(word):
        if kind == "byte-level":
            return letters(tokenizer.backend_tokenizer.decoder.decode(word))
        return letters("".join(piece.removeprefix("##").replace("▁", "") for piece in word))

    results = align(tokenizer, [one.text for one in pud_sample], [one.spans() for one in pud_sample])
    for sentence, aligned in zip(pud_sample, results, strict=True):
        spelled = tokenizer.convert_ids_to_tokens(aligned.ids)
        for token, positions in zip(sentence.tokens, aligned.subwords, strict=True):
            word = [spelled[position] for position in positions]
            assert word, (sentence.id, token)
            if tokenizer.unk_token not in word:
                assert letters(token.form) in spell(word), (sentence.id, token, word)
                assert letters(token.form) not in spell(word[:-1]), (sentence.id, token, word)
