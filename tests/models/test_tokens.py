import pytest
import transformers
from tokenizers import Tokenizer, models

from glottoscope.errors import GlottoscopeError
from glottoscope.models.start_token import start_ids
from glottoscope.models.tokens import Encoded, encode
from tests.models.tiny import byte_tokenizer


def bare_tokenizer(**tokens):
    tokenizer = byte_tokenizer("llama")
    tokenizer.backend_tokenizer.post_processor = None
    for name, token in tokens.items():
        setattr(tokenizer, name, token)
    return tokenizer


def config(family):
    return transformers.AutoConfig.for_model(family, bos_token_id=None, eos_token_id=None)


def test_a_decoder_starts_with_its_bos_or_else_its_eos():
    assert start_ids(config("qwen2"), bare_tokenizer()) == (0,)
    assert start_ids(config("qwen2"), bare_tokenizer(bos_token=None)) == (2,)
    with pytest.raises(GlottoscopeError, match="no token to start a text with"):
        plain = transformers.PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.BPE({"a": 0}, [])))
        start_ids(config("qwen2"), plain)


QWEN = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
LLAMA_3 = ["<|begin_of_text|>", "<|end_of_text|>", "<|eot_id|>", "<|im_start|>", "<|im_end|>"]


@pytest.mark.parametrize(
    ("specials", "base", "tuned", "expected"),
    [
        (QWEN, ("<|endoftext|>", "<|endoftext|>"), ("<|im_start|>", "<|im_end|>"), "<|endoftext|>"),
        (QWEN, (None, "<|endoftext|>"), (None, "<|im_end|>"), "<|endoftext|>"),
        (LLAMA_3, (None, "<|end_of_text|>"), (None, "<|im_end|>"), "<|end_of_text|>"),
        (LLAMA_3, ("<|begin_of_text|>", "<|end_of_text|>"), ("<|im_start|>", "<|eot_id|>"), "<|begin_of_text|>"),
        (["<s>", "<|endoftext|>", "<|end|>"], ("<s>", "<|endoftext|>"), ("<s>", "<|end|>"), "<s>"),
        (["<bos>", "<eos>", "<end_of_turn>"], ("<bos>", "<eos>"), ("<bos>", "<end_of_turn>"), "<bos>"),
        (QWEN, (None, "<|endoftext|>"), ("<|endoftext|>", "<|im_end|>"), "<|endoftext|>"),
        (["<eod>", "<|im_start|>"], (None, "<eod>"), ("<|im_start|>", "<eod>"), "<eod>"),
    ],
    ids=["SmolLM2", "Qwen", "SmolLM3", "Llama 3 tuned with ChatML", "Phi-3", "Gemma", "OLMo", "a name of its own"],
)
def test_a_base_model_and_its_tuned_twin_start_with_the_separator_of_documents(specials, base, tuned, expected):
    for bos, eos in (base, tuned):
        backend = Tokenizer(models.BPE({"a": 0}, []))
        backend.add_special_tokens(specials)
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, bos_token=bos, eos_token=eos)
        assert tokenizer.convert_ids_to_tokens(start_ids(config("llama"), tokenizer)) == [expected]


def test_a_token_that_only_the_tokenizers_class_added_is_never_the_start():
    tokenizer = transformers.GPT2Tokenizer(vocab={"a": 0, "<eod>": 1}, merges=[], eos_token="<eod>")
    assert tokenizer.bos_token_id == 2
    assert start_ids(transformers.LlamaConfig(vocab_size=2), tokenizer) == (1,)


def test_nothing_is_added_to_an_encoder_or_to_a_tokenizers_own_start():
    assert start_ids(config("bert"), bare_tokenizer()) == ()
    assert start_ids(config("llama"), byte_tokenizer("llama")) == ()


def test_the_start_token_is_not_one_of_the_texts_own():
    [plain], [started] = (encode(bare_tokenizer(), ["ab"], start) for start in ((), (0,)))
    assert started == Encoded((0, *plain.ids), (1, 2))
