"""Scores for every candidate of every fact, and whether the gold answer wins."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from glottoscope.corpora.fact_prompts import filled_prompts
from glottoscope.facts.masked import Filled, candidate_scores
from glottoscope.facts.schemas import FACT_RANKINGS
from glottoscope.models.alignment import align
from glottoscope.models.batching import default_budget
from glottoscope.models.continuations import Continuation, Ids, score_continuations
from glottoscope.models.loading import LoadedModel
from glottoscope.models.tokens import encode
from glottoscope.notes import Notes
from glottoscope.progress import progress

FACTS_AT_ONCE = 256
_GPU_FACTS_AT_ONCE = 4096  # enough to fill several of its batches

Fact = dict[str, Any]  # a row of `FACTS`


def rank_facts(
    model: LoadedModel, facts: pa.Table, is_masked: bool, notes: Notes, budget: int | None = None
) -> Iterator[pa.Table]:
    """Yields `FACT_RANKINGS` for `FACTS`, in their order. Scores are mean natural log-probabilities.

    The candidate replaces `<mask>`, and the sentence is tokenised whole, with the tokenizer's usual special
    tokens and no chat template. Say that "He died in <mask>." with "Venice" gives `He died in Ven ice .`

    - A decoder scores every token after the start token, which we add where the tokenizer does not (SmolLM2,
      Qwen). That is the mean of six terms, from log p(He | <s>) on. An end token counts only if the tokenizer
      adds one.
    - A masked model scores the subwords that overlap the candidate's characters: the mean of
      log p(Ven | He died in MASK MASK .) and log p(ice | He died in Ven MASK .).

    A fact is correct if the gold answer is strictly first. Candidates with the same tokens are computed once,
    so they tie exactly. `budget` is in tokens a batch.
    """
    score: Callable[..., dict[Any, float]] = candidate_scores if is_masked else _sentence_scores
    with progress("Facts", len(facts), "facts") as bar:
        for part in _in_parts(facts, FACTS_AT_ONCE if model.is_on_cpu else _GPU_FACTS_AT_ONCE):
            tokens = _tokenised(model, part, is_masked, notes)
            kept = [(fact, own) for fact, own in zip(part, tokens, strict=True) if own]
            scores = score(model, chain.from_iterable(own for _, own in kept), budget or default_budget(model))
            bar.update(len(part))
            yield pa.Table.from_pylist(
                [_ranked(fact, [scores[one] for one in own]) for fact, own in kept], FACT_RANKINGS
            )


def _sentence_scores(model: LoadedModel, sentences: Iterable[Ids], budget: int) -> dict[Ids, float]:
    """Returns the mean log-probability of each sentence's tokens after its first."""
    sums = score_continuations(model, (Continuation(ids[:1], ids[1:]) for ids in sentences), budget)
    return {own.sentence: total / len(own.ids) for own, total in sums.items()}


def scorable_facts(model: LoadedModel, facts: pa.Table, is_masked: bool, notes: Notes) -> pa.Table:
    parts = _in_parts(facts, FACTS_AT_ONCE)
    is_kept = [bool(own) for part in parts for own in _tokenised(model, part, is_masked, notes)]
    return facts.filter(pa.array(is_kept, pa.bool_()))


def _in_parts(facts: pa.Table, size: int) -> Iterator[list[Fact]]:
    return (facts.slice(start, size).to_pylist() for start in range(0, len(facts), size))


def _tokenised(model: LoadedModel, facts: list[Fact], is_masked: bool, notes: Notes) -> Iterator[list[Any]]:
    """Yields each fact's tokens for every candidate, or none if one cannot be scored, as they are ranked by place."""
    texts, max_tokens = [text for fact in facts for text in filled_prompts(fact)], model.max_tokens
    if is_masked:
        starts = [(fact["prompt"].index("<mask>"), own) for fact in facts for own in fact["candidates"]]
        aligned = iter(align(model.tokenizer, texts, [[(start, start + len(own))] for start, own in starts]))
        for fact in facts:
            filled = [
                Filled(tuple(own.ids), tuple(own.subwords[0])) for own in islice(aligned, len(fact["candidates"]))
            ]
            has_tokens = all(own.subwords for own in filled)
            yield filled if _can_score([own.ids for own in filled], max_tokens, has_tokens, notes) else []
    else:
        encoded = iter(encode(model.tokenizer, texts, model.start_ids))
        for fact in facts:
            sentences = [own.ids for own in islice(encoded, len(fact["candidates"]))]
            yield sentences if _can_score(sentences, max_tokens, all(len(ids) > 1 for ids in sentences), notes) else []


def _can_score(sentences: list[Ids], max_tokens: int, has_tokens: bool, notes: Notes) -> bool:
    if max(map(len, sentences)) > max_tokens:
        notes.leave_out("fact longer than the model's context")
        return False
    if not has_tokens:
        notes.leave_out("fact with a candidate that has no token to score")
    return has_tokens


def _ranked(fact: Fact, scores: list[float]) -> Fact:
    gold = scores[fact["gold_index"]]
    return {**fact, "scores": scores, "is_correct": sum(score >= gold for score in scores) == 1}
