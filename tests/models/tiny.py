"""Tiny random models of the families whose real weights are too large to test with."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from glottoscope.models.checkpoint import Checkpoint

SMOLLM2 = Checkpoint("HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32")
MINILM = Checkpoint("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", dtype="float32")
GPT2 = Checkpoint("openai-community/gpt2", dtype="float32")
START_TOKENS = {SMOLLM2.location: "<|im_start|>", GPT2.location: "<|endoftext|>"}  # their tokenizers add none
DECODERS = ["gemma2", "cohere", "llama", "mistral", "mixtral", "qwen2", "apertus", "gpt2"]
ENCODERS = ["bert", "xlm-roberta"]

CHAT_TEMPLATE = (
    "{{ bos_token }}{% for message in messages %}[{{ message.role }}] {{ message.content }}\n{% endfor %}"
    "{% if add_generation_prompt %}[assistant] {% endif %}"
)


def plain_encoding(tokenizer, text):
    """The ids, offsets and mask of special tokens of one text, after any start token."""
    found = tokenizer(text, return_offsets_mapping=True, return_special_tokens_mask=True)
    if start := START_TOKENS.get(tokenizer.name_or_path):
        first = {
            "input_ids": tokenizer.convert_tokens_to_ids(start),
            "offset_mapping": (0, 0),
            "special_tokens_mask": 1,
        }
        return {name: [value, *found[name]] for name, value in first.items()}
    return found


def byte_tokenizer(family):
    specials = ["<s>", "<pad>", "</s>", "<mask>"]
    vocabulary = {token: index for index, token in enumerate(specials + sorted(pre_tokenizers.ByteLevel.alphabet()))}
    tokenizer = Tokenizer(models.BPE(vocabulary, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>" if family in ENCODERS else "<s> $A", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        bos_token="<s>",
        eos_token="</s>",
        mask_token="<mask>",
        pad_token=None if family in ("llama", "gpt2") else "<pad>",
        padding_side="left" if family == "cohere" else "right",
        chat_template=None if family in [*ENCODERS, "gpt2"] else CHAT_TEMPLATE,
    )


def save_tiny_model(family, folder):
    if not folder.exists():
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
        if family not in [*ENCODERS, "gpt2"]:
            sizes |= {"num_key_value_heads": 2, "head_dim": 8}
        config = transformers.AutoConfig.for_model(
            family,
            vocab_size=264,
            max_position_embeddings=2048,
            initializer_range=0.2,
            bos_token_id=0,
            pad_token_id=1,
            eos_token_id=2,
            **sizes,
        )
        torch.manual_seed(0)
        builder = transformers.AutoModelForMaskedLM if family in ENCODERS else transformers.AutoModelForCausalLM
        builder.from_config(config).save_pretrained(folder)
        byte_tokenizer(family).save_pretrained(folder)
    return Checkpoint(str(folder), dtype="float32")
