"""How far apart a model holds neighbouring tokens, at each layer (structure paper, 3.4)."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.models.alignment import Aligned
from glottoscope.models.batching import pad_right, require_finite
from glottoscope.models.loading import LoadedModel

MEASURES = ("attention_jsd", "hidden_cosine")


def sentence_gaps(model: LoadedModel, sentences: Sequence[Aligned]) -> list[np.ndarray]:
    """One float32 array per sentence, shaped (MEASURES, layers 1 to L, tokens - 1)."""
    inputs = pad_right(model, [sentence.ids for sentence in sentences])
    members = _membership(sentences, inputs["input_ids"].shape[1]).to(model.device)
    with _reduced_attention(model.network, members.shape[2], lambda maps: attention_gaps(maps, members)):
        outputs = model.network(**inputs, output_attentions=True, output_hidden_states=True, use_cache=False)
    states = outputs.hidden_states[1:]
    by_attention = [gaps for gaps in getattr(outputs, "attentions", None) or () if gaps is not None]
    if len(by_attention) != len(states) or any(gaps.ndim != 2 for gaps in by_attention):
        raise GlottoscopeError(
            f"{model.network.name_or_path} does not give one attention map for each of its {len(states)} "
            "layers, which trees need. Remove `treebanks` from the study, or this model."
        )
    by_layer = [*by_attention, *(hidden_gaps(state, members) for state in states)]
    padded = torch.stack([gaps.to(model.device) for gaps in by_layer], dim=1).cpu()
    results = []
    for gaps, sentence in zip(padded.unflatten(1, (len(MEASURES), -1)), sentences, strict=True):
        own = require_finite(gaps[..., : len(sentence.subwords) - 1]).numpy()
        # Tokens inside one subword are exactly alike. Rounding must not break that tie.
        is_alike = [left == right for left, right in pairwise(sentence.subwords)]
        results.append(np.where(is_alike, np.float32(0), own))
    return results


def attention_gaps(maps: torch.Tensor, members: torch.Tensor) -> torch.Tensor:
    """The root of the Jensen-Shannon divergence (in nats) of neighbouring tokens' attention, over heads.

    `maps` is (batch, heads, subwords, subwords) and `members` is (batch, tokens, subwords). The result is
    (batch, tokens - 1), with NaN in the padding.
    """
    members = members.to(maps.device)[:, None]
    # Query rows are summed, not averaged: renormalising cancels the difference.
    rows = members @ maps.float() @ members.mT
    rows /= rows.sum(dim=-1, keepdim=True)
    left, right = rows[:, :, :-1], rows[:, :, 1:]
    # log(left / mean) as log1p of a difference keeps float32 accurate for nearly equal rows, where the root
    # magnifies any error. The limits only keep 0 * log(0) and 0 / 0 at zero.
    limits = torch.finfo(torch.float32)
    contrast = ((left - right) / (left + right).clamp_(min=limits.tiny)).clamp_(limits.eps - 1, 1 - limits.eps)
    divergence = (left * contrast.log1p() + right * (-contrast).log1p()).sum(dim=-1) / 2
    return divergence.clamp_(min=0).sqrt_().mean(dim=1)


def hidden_gaps(states: torch.Tensor, members: torch.Tensor) -> torch.Tensor:
    """(1 - cosine) / 2 of neighbouring tokens' mean states. `states` is (batch, subwords, width)."""
    vectors = members.to(states.device) @ states.float()
    vectors /= vectors.norm(dim=-1, keepdim=True)
    # The same as (1 - cosine) / 2, without the loss of digits where the cosine is near 1.
    return vectors.diff(dim=1).square_().sum(dim=-1) / 4


def _membership(sentences: Sequence[Aligned], width: int) -> torch.Tensor:
    members = np.zeros((len(sentences), max(len(one.subwords) for one in sentences), width), np.float32)
    for row, sentence in enumerate(sentences):
        for token, positions in enumerate(sentence.subwords):
            members[row, token, positions] = 1
    return torch.from_numpy(members)


@contextmanager
def _reduced_attention(
    network: torch.nn.Module, width: int, reduce: Callable[[torch.Tensor], torch.Tensor]
) -> Iterator[None]:
    """Swaps each map for `reduce(map)` as it leaves its module, so that transformers collects only that."""

    def is_map(value: Any) -> bool:
        return isinstance(value, torch.Tensor) and value.ndim == 4 and value.shape[2:] == (width, width)

    def swap(_module: torch.nn.Module, _inputs: Any, output: Any) -> tuple[Any, ...] | None:
        if not isinstance(output, tuple):
            return None
        return tuple(reduce(value) if is_map(value) else value for value in output)

    with ExitStack() as hooks:
        for module in network.modules():
            if "Attention" in type(module).__name__:
                # transformers collects with hooks of its own, which must run after this one.
                hooks.enter_context(module.register_forward_hook(swap, prepend=True))
        yield
