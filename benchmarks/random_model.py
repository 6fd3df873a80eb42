"""A Llama of any shape with random weights, and a tokenizer trained on the spot. Nothing is downloaded."""

from collections.abc import Iterable
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from glottoscope.models.loading import LoadedModel

LLAMA_3_2_3B = {
    "hidden_size": 3072,
    "intermediate_size": 8192,
    "num_hidden_layers": 28,
    "num_attention_heads": 24,
    "num_key_value_heads": 8,
    "vocab_size": 128_256,
}
LLAMA_3_2_1B = LLAMA_3_2_3B | {"hidden_size": 2048, "num_hidden_layers": 16, "num_attention_heads": 32}
SMALL = {
    "hidden_size": 256,
    "intermediate_size": 256,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "vocab_size": 4096,
}


def random_llama(shape: dict[str, Any], texts: Iterable[str], device: str, dtype: torch.dtype) -> LoadedModel:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = (
        pre_tokenizers.ByteLevel(add_prefix_space=False),
        decoders.ByteLevel(),
    )
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=4096, initial_alphabet=alphabet, special_tokens=["</s>", "<pad>"], show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    config = transformers.LlamaConfig(**{"tie_word_embeddings": True} | shape, bos_token_id=None, eos_token_id=0)
    torch.manual_seed(0)
    with torch.device(device):
        network = transformers.AutoModelForCausalLM.from_config(config, dtype=dtype)
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="</s>", pad_token="<pad>")
    return LoadedModel(network.eval().requires_grad_(False), wrapped)
