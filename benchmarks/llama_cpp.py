"""llama.cpp as a peer for generation, on the very weights that transformers has loaded."""

import json
import socket
import struct
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import torch

from glottoscope.models.loading import LoadedModel

_TENSOR_NAMES = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "model.layers": "blk",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.o_proj": "attn_output",
    **{f"self_attn.{name}_proj": f"attn_{name}" for name in "qkv"},
    **{f"mlp.{name}_proj": f"ffn_{name}" for name in ("gate", "up", "down")},
}


@contextmanager
def serve(
    model: LoadedModel, sequences: list[list[int]], max_new_tokens: int
) -> Iterator[Callable[[], list[list[int]]]]:
    """Runs llama-server on loopback, in float32, and yields a function that continues `sequences`.

    Its prompt cache is on, and every slot holds the start that the prompts share, as in a server that has been at work.
    """
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def generate(prompts: list[list[int]] = sequences, n_tokens: int = max_new_tokens) -> list[list[int]]:
        body = {
            "prompt": prompts,
            "n_predict": n_tokens,
            "return_tokens": True,
            "cache_prompt": True,
        }
        body |= {"temperature": 0, "top_k": 1, "samplers": ["top_k"]}
        request = Request(f"http://127.0.0.1:{port}/completion", json.dumps(body).encode())
        with build_opener(ProxyHandler({})).open(request, timeout=600) as response:
            results = json.load(response)
        return [result["tokens"] for result in sorted(results, key=lambda result: result["index"])]

    with TemporaryDirectory() as folder:
        weights, log = Path(folder, "model.gguf"), Path(folder, "log")
        write_gguf(model, weights)
        context = len(sequences) * (max(map(len, sequences)) + max_new_tokens + 1)
        options = (
            f"--host 127.0.0.1 --port {port} --offline --threads {torch.get_num_threads()} --cache-ram 0 "
            f"--parallel {len(sequences)} --ctx-size {context} -ctk f32 -ctv f32 --flash-attn on -kvu"
        )
        command = ["llama-server", "--model", str(weights), *options.split()]
        with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
            try:
                deadline = time.monotonic() + 120
                while "is listening on" not in log.read_text(errors="replace"):
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError(f"llama-server did not start: {log.read_text(errors='replace')}")
                    time.sleep(0.1)
                shared = next(at for at, ids in enumerate(zip(*sequences, strict=False)) if len(set(ids)) > 1)
                generate([ids[:shared] for ids in sequences], 1)
                yield generate
            finally:
                process.kill()


def write_gguf(model: LoadedModel, path: Path) -> None:
    """SmolLM2 as a float32 GGUF file. Binary releases of llama.cpp come without its converter."""
    config, tokenizer = model.config, model.tokenizer
    tokens = tokenizer.convert_ids_to_tokens(range(config.vocab_size))
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    settings = {
        "general.architecture": "llama",
        "llama.block_count": config.num_hidden_layers,
        "llama.context_length": config.max_position_embeddings,
        "llama.embedding_length": config.hidden_size,
        "llama.feed_forward_length": config.intermediate_size,
        "llama.attention.head_count": config.num_attention_heads,
        "llama.attention.head_count_kv": config.num_key_value_heads,
        "llama.attention.layer_norm_rms_epsilon": config.rms_norm_eps,
        "llama.rope.freq_base": float(config.rope_parameters["rope_theta"]),
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.merges": [" ".join(pair) for pair in merges],
        "tokenizer.ggml.bos_token_id": tokenizer.bos_token_id,
        "tokenizer.ggml.eos_token_id": tokenizer.eos_token_id,
    }
    weights = dict(model.network.named_parameters())
    header = b"GGUF" + struct.pack("<I2Q", 3, len(weights), len(settings))
    header += b"".join(_string(key) + _value(value) for key, value in settings.items())
    offset = 0
    for name, weight in weights.items():
        for theirs, ours in _TENSOR_NAMES.items():
            name = name.replace(theirs, ours)
        header += _string(name) + struct.pack(f"<I{weight.ndim}QIQ", weight.ndim, *weight.shape[::-1], 0, offset)
        offset += weight.nbytes
    with path.open("wb") as file:
        file.write(header + bytes(-len(header) % 32))
        for name, weight in weights.items():
            if "q_proj" in name or "k_proj" in name:
                # llama.cpp rotates neighbouring dimensions, transformers the two halves of a head.
                weight = weight.unflatten(0, (-1, 2, config.head_dim // 2)).transpose(1, 2)
            file.write(weight.cpu().numpy().tobytes())


def _string(text: str) -> bytes:
    return struct.pack("<Q", len(text.encode())) + text.encode()


def _value(value: Any) -> bytes:
    """GGUF's number for the type, then the value."""
    if isinstance(value, list):
        return struct.pack("<2IQ", 9, 8, len(value)) + b"".join(map(_string, value))
    if isinstance(value, str):
        return struct.pack("<I", 8) + _string(value)
    return struct.pack("<If", 6, value) if isinstance(value, float) else struct.pack("<2I", 4, value)
