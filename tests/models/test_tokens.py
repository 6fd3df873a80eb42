import pytest
import transformers

from glottoscope.errors import GlottoscopeError
from glottoscope.models.tokens import Encoded, encode, start_ids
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
        start_ids(config("qwen2"), bare_tokenizer(bos_token=None, eos_token=None))


def test_nothing_is_added_to_an_encoder_or_to_a_tokenizers_own_start():
    assert start_ids(config("bert"), bare_tokenizer()) == ()
    assert start_ids(config("llama"), byte_tokenizer("llama")) == ()


def test_the_start_token_is_not_one_of_the_texts_own():
    [plain], [started] = (encode(bare_tokenizer(), ["ab"], start) for start in ((), (0,)))
    assert started == Encoded((0, *plain.ids), (1, 2))
