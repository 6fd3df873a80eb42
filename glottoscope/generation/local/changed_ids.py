"""Which prompts a tokenizer's own tokenizer.json reads otherwise than transformers' class for it does."""

from collections.abc import Callable
from functools import cache

from glottoscope.conditions import Conditions
from glottoscope.models.checkpoint import Checkpoint


def has_other_ids(checkpoint: Checkpoint, conditions: Conditions) -> Callable[[str], bool]:
    """Returns a test of one prompt. A reply to a prompt that passes it is saved apart from the class's reply."""
    from glottoscope.generation.local.chat import encode_prompt
    from glottoscope.models.loading import load_tokenizer

    ours, rebuilt = load_tokenizer(checkpoint), load_tokenizer(checkpoint, as_rebuilt=True)
    return cache(lambda prompt: encode_prompt(ours, prompt, conditions) != encode_prompt(rebuilt, prompt, conditions))
