"""How far apart a model holds neighbouring tokens, at each layer (structure paper, 3.4)."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.models.alignment import Aligned
from glottoscope.models.batching import Download, pad_right
from glottoscope.models.blocks import blocks
from glottoscope.models.loading import LoadedModel
from glottoscope.models.states import membership, states_by_layer

MEASURES = ("attention_jsd", "hidden_cosine")
Reduced = tuple[torch.nn.Module, torch.Tensor]  # an attention module, and its gaps


class Gaps(NamedTuple):
    keys: list[tuple[str, int]]  # (measure, layer from 1); a layer without an attention map has only hidden_cosine
    values: np.ndarray  # float32, shaped (keys, tokens - 1)


def sentence_gaps(model: LoadedModel, sentences: Sequence[Aligned]) -> Download[list[Gaps]]:
    """Starts the model on a batch of sentences, whose result is each one's gaps."""
    sequences, device = [sentence.ids for sentence in sentences], model.device
    tokens = [sentence.subwords for sentence in sentences]
    members, inputs = (
        torch.from_numpy(membership(tokens, max(map(len, sequences)))).to(device),
        pad_right(model, sequences),
    )
    with _reduced_attention(model.network, members.shape[2], lambda maps: attention_gaps(maps, members)) as reduced:
        outputs = model.network(**inputs, output_attentions=True, output_hidden_states=True, use_cache=False)
    states = states_by_layer(model, inputs["input_ids"], outputs)[1:]
    by_attention = _attention_by_layer(model, getattr(outputs, "attentions", None) or (), reduced, len(states))
    by_key = {(MEASURES[0], layer): gaps for layer, gaps in by_attention.items()}
    by_key |= {(MEASURES[1], layer): hidden_gaps(state, members) for layer, state in enumerate(states, 1)}
    padded, keys = torch.stack([gaps.to(device) for gaps in by_key.values()], dim=1), list(by_key)

    def by_sentence(found: torch.Tensor) -> list[Gaps]:
        results = []
        for gaps, subwords in zip(found.numpy(), tokens, strict=True):
            # Tokens inside one subword are exactly alike. Rounding must not break that tie.
            is_alike = [left == right for left, right in pairwise(subwords)]
            results.append(Gaps(keys, np.where(is_alike, np.float32(0), gaps[:, : len(subwords) - 1])))
        return results

    return Download([padded.where(members.any(dim=2)[:, None, 1:], 0)], by_sentence)


def _attention_by_layer(
    model: LoadedModel, collected: Sequence[torch.Tensor | None], reduced: list[Reduced], n_layers: int
) -> dict[int, torch.Tensor]:
    """Returns the gaps of each layer that has an attention map.

    Linear attention and recurrent layers have none, and transformers skips them. A map's layer is then its block's.
    """
    found = [gaps for gaps in collected if gaps is not None]
    if model.config._attn_implementation == "eager":
        if len(found) == n_layers and all(gaps.ndim == 2 for gaps in found):
            return dict(enumerate(found, 1))
        layer_of = {part: layer for layer, block in enumerate(blocks(model), 1) for part in block.modules()}
        numbered = {layer_of[module]: gaps for module, gaps in reduced if module in layer_of}
        if len(numbered) == len(reduced) and all(gaps.ndim != 4 for gaps in found):
            return numbered
    raise GlottoscopeError(
        f"{model.network.name_or_path} does not give one attention map for each of its {n_layers} layers, or say "
        "which layers have one. Remove `treebanks` from the study, or this model."
    )


def attention_gaps(maps: torch.Tensor, members: torch.Tensor) -> torch.Tensor:
    """Returns the root of the Jensen-Shannon divergence (in nats) of neighbouring tokens' attention, over heads.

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
    """Returns (1 - cosine) / 2 of neighbouring tokens' mean states. `states` is (batch, subwords, width)."""
    vectors = members.to(states.device) @ states.float()
    vectors /= vectors.norm(dim=-1, keepdim=True)
    # The same as (1 - cosine) / 2, without the loss of digits where the cosine is near 1.
    return vectors.diff(dim=1).square_().sum(dim=-1) / 4


@contextmanager
def _reduced_attention(
    network: torch.nn.Module, width: int, reduce: Callable[[torch.Tensor], torch.Tensor]
) -> Iterator[list[Reduced]]:
    """Swaps each map for `reduce(map)` as it leaves its module, so that transformers collects only that."""
    reduced: list[Reduced] = []

    def is_map(value: Any) -> bool:
        return isinstance(value, torch.Tensor) and value.ndim == 4 and value.shape[2:] == (width, width)

    def swap(module: torch.nn.Module, _inputs: Any, output: Any) -> tuple[Any, ...] | None:
        # T5 passes a position bias of the same shape up through its modules, before the map or what became of it.
        if not isinstance(output, tuple) or (reduced and any(value is reduced[-1][1] for value in output)):
            return None
        at = max((at for at, value in enumerate(output) if is_map(value)), default=None)
        if at is None:
            return None
        reduced.append((module, reduce(output[at])))
        return (*output[:at], reduced[-1][1], *output[at + 1 :])

    with ExitStack() as hooks:
        for module in network.modules():
            if "Attention" in type(module).__name__:
                # transformers collects with hooks of its own, which must run after this one.
                hooks.enter_context(module.register_forward_hook(swap, prepend=True))
        yield reduced
