"""Tiny random models of the families whose real weights are too large to test with."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from glottoscope.models.checkpoint import Checkpoint

SMOLLM2 = Checkpoint("HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32")
MINILM = Checkpoint("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", dtype="float32")
GPT2 = Checkpoint("openai-community/gpt2", dtype="float32")
START_TOKENS = {SMOLLM2.location: "<|endoftext|>", GPT2.location: "<|endoftext|>"}  # their tokenizers add none
DECODERS = ["gemma2", "cohere", "llama", "mistral", "mixtral", "qwen2", "apertus", "gpt2"]
ENCODERS = ["bert", "xlm-roberta"]
WRAPPED = ["qwen3_5", "llama4", "mistral3"]  # decoders saved beside a vision tower
ENCODER_DECODERS = ["t5", "mt5", "m2m_100"]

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
        single="<s> $A </s>" if family in ENCODERS else "$A </s>" if family in ENCODER_DECODERS else "<s> $A",
        special_tokens=[("<s>", 0), ("</s>", 2)],
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        bos_token="<s>",
        eos_token="</s>",
        mask_token="<mask>",
        pad_token=None if family in ("llama", "gpt2") else "<pad>",
        padding_side="left" if family == "cohere" else "right",
        chat_template=None if family in [*ENCODERS, *ENCODER_DECODERS, "gpt2"] else CHAT_TEMPLATE,
    )


def tiny_config(family):
    shared = {"vocab_size": 264, "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    if family == "m2m_100":
        sizes = {"d_model": 32, "encoder_layers": 2, "decoder_layers": 3, "encoder_ffn_dim": 64, "decoder_ffn_dim": 64}
        return transformers.M2M100Config(**shared, **sizes, max_position_embeddings=128, init_std=0.6)
    if family in ENCODER_DECODERS:
        sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_decoder_layers": 1, "num_heads": 4}
        return transformers.AutoConfig.for_model(
            family, **shared, **sizes, decoder_start_token_id=1, initializer_factor=2.0
        )
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    text = shared | sizes | {"max_position_embeddings": 2048, "initializer_range": 0.2}
    if family not in [*ENCODERS, "gpt2"]:
        text |= {"num_key_value_heads": 2, "head_dim": 8}
    if family not in WRAPPED:
        return transformers.AutoConfig.for_model(family, **text)
    vision = sizes | {"num_hidden_layers": 1, "image_size": 28, "patch_size": 14}
    if family == "qwen3_5":
        text |= {"num_hidden_layers": 4, "layer_types": ["linear_attention", "full_attention"] * 2, "head_dim": 32}
        text |= {f"linear_{part}_head_dim": 8 for part in ("key", "value")}
        text |= {f"linear_num_{part}_heads": 2 for part in ("key", "value")}
        vision = {"depth": 1, "hidden_size": 32, "intermediate_size": 32, "num_heads": 4, "out_hidden_size": 32}
    if family == "llama4":
        text |= {
            "intermediate_size_mlp": 64,
            "num_local_experts": 2,
            "no_rope_layers": [1, 0],
            "attention_chunk_size": 16,
        }
        vision |= dict.fromkeys(("vision_output_dim", "projector_input_dim", "projector_output_dim"), 32)
    return transformers.AutoConfig.for_model(family, text_config=text, vision_config=vision, tie_word_embeddings=False)


def saved_class(family):
    if family in WRAPPED:
        return transformers.AutoModelForImageTextToText
    if family in ENCODER_DECODERS:
        return transformers.AutoModelForSeq2SeqLM
    return transformers.AutoModelForMaskedLM if family in ENCODERS else transformers.AutoModelForCausalLM


def save_tiny_model(family, folder):
    if not folder.exists():
        config = tiny_config(family)
        torch.manual_seed(0)
        saved_class(family).from_config(config).save_pretrained(folder)
        byte_tokenizer(family).save_pretrained(folder)
    return Checkpoint(str(folder), dtype="float32")
