"""A decoder's loss on whole texts, taken from a forward pass that is run for its hidden states."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import torch

from glottoscope.models.batching import pad_right
from glottoscope.models.loading import LoadedModel
from glottoscope.models.tokens import Encoded

T = TypeVar("T")
# Whether a network's logits are just what its head gives. Finding out waits for the device, so it is done once.
_HAS_PLAIN_LOGITS: WeakKeyDictionary[torch.nn.Module, bool] = WeakKeyDictionary()


@contextmanager
def without_logits(model: LoadedModel) -> Iterator[list[torch.Tensor]]:
    """Gives the vocabulary projection only one position, as a batch's logits would be its largest tensor by far.

    Yields a list that receives the states that it would have got.
    """
    head, states = model.network.get_output_embeddings(), []

    def keep(_module: torch.nn.Module, arguments: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
        states.append(arguments[0])
        return (arguments[0][:1, :1], *arguments[1:])

    with nullcontext() if head is None else head.register_forward_pre_hook(keep):
        yield states


def with_losses(model: LoadedModel, texts: Sequence[Encoded], run: Callable[[], T]) -> tuple[T, torch.Tensor]:
    """Returns the result of `run`, a forward pass over the texts, and the loss of each of their own subwords.

    The losses are in nats, and on the device. The logits are worked out afterwards, for a few positions at a time.
    """
    places = np.array([(row, at - 1, text.ids[at]) for row, text in enumerate(texts) for at in text.own])
    scored, one_token = torch.from_numpy(places).to(model.device), pad_right(model, [texts[0].ids[:1]])
    head, logits = model.network.get_output_embeddings(), []
    with (
        without_logits(model) as states,
        head.register_forward_hook(lambda _module, _arguments, output: logits.append(output.clone())),
        model.network.register_forward_hook(lambda _module, _arguments, output: logits.append(output.logits)),
    ):
        result = run()

    def through_the_model(part: torch.Tensor) -> torch.Tensor:
        """Projects the states with all that the model does to its logits, such as Gemma 2's soft-capping."""
        with head.register_forward_pre_hook(lambda _module, arguments: (part, *arguments[1:])):
            return model.network(**one_token, use_cache=False).logits

    if model.network not in _HAS_PLAIN_LOGITS:
        _HAS_PLAIN_LOGITS[model.network] = torch.equal(*(own.float().cpu() for own in logits))
    project, losses = head if _HAS_PLAIN_LOGITS[model.network] else through_the_model, []
    for part in scored.to(states[0].device).split(128 if model.is_on_cpu else 1024):
        rows, positions, tokens = part.T
        own = project(states[0][rows, positions][None])[0].float()
        losses.append(torch.nn.functional.cross_entropy(own, tokens.to(own.device), reduction="none"))
    return result, torch.cat(losses)


def bits_by_text(texts: Sequence[Encoded], losses: np.ndarray) -> np.ndarray:
    """Sums the losses that `with_losses` gives for these texts."""
    rows = np.repeat(np.arange(len(texts)), [len(text.own) for text in texts])
    return np.bincount(rows, losses, len(texts)) / math.log(2)
