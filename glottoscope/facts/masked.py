"""A masked model's score for a candidate's subwords, filled in from left to right."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.models.batching import Download, pad_right, run_ahead
from glottoscope.models.head import log_probabilities
from glottoscope.models.loading import LoadedModel

Step = tuple[tuple[int, ...], int]  # the input, and the position to predict


class Filled(NamedTuple):
    ids: tuple[int, ...]  # the sentence with a candidate in it
    subwords: tuple[int, ...]  # the candidate's positions

    def steps(self, mask_id: int) -> list[tuple[Step, int]]:
        """Returns, for each subword, the sentence with it and the later ones masked, and the token to predict."""
        ids, steps = list(self.ids), []
        for position in reversed(self.subwords):
            ids[position] = mask_id
            steps.append(((tuple(ids), position), self.ids[position]))
        return steps


def candidate_scores(model: LoadedModel, candidates: Iterable[Filled], budget: int) -> dict[Filled, float]:
    """Returns the mean log-probability of each candidate's subwords. Equal steps run once."""
    mask_id = model.tokenizer.mask_token_id
    if mask_id is None:
        raise GlottoscopeError(
            f"The tokenizer of {model.tokenizer.name_or_path} has no mask token, which facts need. "
            "Set its mask_token, or remove `facts` from the study."
        )
    plans = {candidate: candidate.steps(mask_id) for candidate in candidates}
    tokens = defaultdict(set)
    for plan in plans.values():
        for step, token in plan:
            tokens[step].add(token)
    steps = list(tokens)

    def forward(batch: list[int]) -> Download[list[float]]:
        inputs = pad_right(model, [steps[index][0] for index in batch])
        queries = [(row, steps[at][1], token) for row, at in enumerate(batch) for token in tokens[steps[at]]]
        return Download([log_probabilities(model, inputs, queries)], torch.Tensor.tolist)

    found: dict[tuple[Step, int], float] = {}
    for batch, values in run_ahead([len(ids) for ids, _ in steps], forward, budget, "Candidates"):
        asked = [(steps[at], token) for at in batch for token in tokens[steps[at]]]
        found.update(zip(asked, values, strict=True))
    return {candidate: fmean(found[query] for query in plan) for candidate, plan in plans.items()}
