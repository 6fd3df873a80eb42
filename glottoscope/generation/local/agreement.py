"""Whether decoding in a batch gives, on this model and device, what `generate` gives for each prompt alone."""

import logging
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from statistics import median

import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.generation.local import padded, rolling
from glottoscope.generation.local.sampling import Scorer
from glottoscope.models.gpus import is_out_of_memory
from glottoscope.models.loading import LoadedModel

logger = logging.getLogger(__name__)

Decode = Callable[[LoadedModel, dict[int, list[int]], int, set[int], int, Scorer], Iterator[tuple[int, list[int]]]]
_STEPS = 4


def check_rolling(model: LoadedModel, sequences: Iterable[list[int]]) -> None:
    """Tries the longest, the middle and the shortest prompt in two slots, so that one takes another's place."""
    ordered = sorted(sequences, key=len, reverse=True)
    if not ordered or not rolling.can_serve(model):
        return
    sample = [ordered[at][: model.max_tokens - _STEPS] for at in sorted({0, len(ordered) // 2, len(ordered) - 1})]
    try:
        found = disagreement(model, rolling.decode, sample)
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        logger.warning("Generating: too little memory to compare our decoding with `generate`")
        return
    if not found <= tolerance(model):
        raise GlottoscopeError(
            f"Our decoding of {model.network.name_or_path} disagrees with transformers' `generate` on {model.device}: "
            f"the logits differ by {found:.1%} of their spread, where rounding explains {tolerance(model):.1%}. "
            "No answer was saved. Try `dtype: float32`, or serve the model and use `endpoint`, and please report this."
        )


def ignores_padding(model: LoadedModel, ids: list[int]) -> bool:
    """Says whether the model ignores padding. Some count it as positions, and some recurrent ones read it."""
    long = (ids * 24)[: min(24, model.max_tokens - _STEPS)]
    try:
        return disagreement(model, padded.decode, [long, long[:3]]) <= tolerance(model)
    except (GlottoscopeError, RuntimeError, ValueError) as error:  # others give NaN, or refuse it
        if is_out_of_memory(error):
            raise
        return False


def tolerance(model: LoadedModel) -> float:
    is_exact = model.network.dtype == torch.float32 and not getattr(model.network, "is_quantized", False)
    return 0.002 if is_exact else 0.15


def disagreement(model: LoadedModel, decode: Decode, sequences: list[list[int]]) -> float:
    """Returns the standard deviation of the logits' errors over the logits' own, for the worst sequence.

    `decode` is made to follow the tokens of `generate`, so that a near tie cannot send them apart. Of a sequence's
    steps the median counts, since rounding can send a single token to another expert.
    """
    expected: dict[tuple[int, ...], tuple[int, torch.Tensor]] = {}
    errors = defaultdict(list)

    def record(logits: torch.Tensor, texts: Iterable[list[int]]) -> torch.Tensor:
        [text] = texts
        return expected.setdefault(tuple(text), (key, logits[0].float().clone()))[1][None]

    def follow(logits: torch.Tensor, texts: Iterable[list[int]]) -> torch.Tensor:
        references = [expected[tuple(text)] for text in texts]
        for own, (owner, reference) in zip(logits.float(), references, strict=True):
            is_allowed = reference > torch.finfo(torch.bfloat16).min
            spread = reference[is_allowed].std(correction=0).clamp(min=1e-6)
            # GPT-2's logits lie near -100, where bfloat16 has steps of a half.
            last_digit = reference[is_allowed].abs().mean() * torch.finfo(model.network.dtype).eps / 2
            error = (own - reference)[is_allowed].std(correction=0) - last_digit
            errors[owner].append(float((error / spread).nan_to_num(1e9)))
        return torch.stack([reference for _, reference in references])

    for key, ids in enumerate(sequences):
        deque(padded.decode(model, {key: ids}, _STEPS, set(), 1, record))
    deque(decode(model, dict(enumerate(sequences)), _STEPS, set(), 2, follow))
    return max(map(median, errors.values()))
