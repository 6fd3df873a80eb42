"""A decoder's loss on whole texts, taken from a forward pass that is run for its hidden states."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TypeVar

import numpy as np
import torch

from glottoscope.models.batching import pad_right, require_finite
from glottoscope.models.loading import LoadedModel
from glottoscope.models.tokens import Encoded

T = TypeVar("T")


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


def with_bits(model: LoadedModel, texts: Sequence[Encoded], run: Callable[[], T]) -> tuple[T, np.ndarray]:
    """Returns the result of `run`, a forward pass over the texts, and the bits of each text's own subwords.

    The logits are worked out afterwards, for a few positions at a time.
    """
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
            return model.network(**pad_right(model, [texts[0].ids[:1]]), use_cache=False).logits

    projected, final = (own.float().cpu() for own in logits)
    project = head if torch.equal(projected, final) else through_the_model
    scored = torch.tensor([(row, at - 1, text.ids[at]) for row, text in enumerate(texts) for at in text.own])
    losses = []
    for rows, positions, tokens in (part.T for part in scored.split(128 if model.device.type == "cpu" else 1024)):
        own = project(states[0][rows, positions][None])[0].float()
        losses.append(torch.nn.functional.cross_entropy(own, tokens.to(own.device), reduction="none").cpu())
    nats = require_finite(torch.cat(losses)).double().numpy()
    return result, np.bincount(scored[:, 0].numpy(), nats, len(texts)) / math.log(2)
