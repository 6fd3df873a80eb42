"""Every pass of a model on a few texts, as plain values to compare."""

from tempfile import TemporaryDirectory

import pyarrow as pa
import torch

from glottoscope.corpora.schemas import POS_ROWS
from glottoscope.facts.masked import Filled, candidate_scores
from glottoscope.generation.local.generator import answer_prompts
from glottoscope.generation.local.yes_no import answer_yes_or_no
from glottoscope.models.alignment import align
from glottoscope.models.continuations import Continuation, score_continuations
from glottoscope.models.states import pooled_states
from glottoscope.models.tokens import encode
from glottoscope.notes import Notes
from glottoscope.probes.transfer import probe_transfer
from glottoscope.trees.gaps import sentence_gaps

TEXTS = ["The cat sleeps on the mat", "Es ist so", "猫 在 睡觉"]
SPANS = [[(0, 3), (4, 7), (8, 14)], [(0, 2), (3, 6), (7, 9)], [(0, 1), (2, 3), (4, 6)]]
POS = pa.Table.from_pylist(
    [
        {"language": "en", "split": split, "text": text, "start": start, "end": end, "label": "ABC"[at]}
        for split, text, spans in zip(("train", "dev", "test"), TEXTS, SPANS, strict=True)
        for at, (start, end) in enumerate(spans)
    ],
    POS_ROWS,
)


@torch.inference_mode()
def structure(model):
    encoded = encode(model.tokenizer, TEXTS, model.start_ids)
    states = pooled_states(model, [text.ids for text in encoded], [[text.own] for text in encoded])
    gaps = sentence_gaps(model, align(model.tokenizer, TEXTS, SPANS, model.start_ids)).wait()
    return {"states": states, "gaps": torch.stack([torch.from_numpy(own.values) for own in gaps])}


def probes(model):
    with TemporaryDirectory() as scratch:
        return probe_transfer(model, POS, scratch, Notes()).to_pylist()


def fact_scores(model):
    asked = [Continuation(text.ids[:1], text.ids[1:]) for text in encode(model.tokenizer, TEXTS, model.start_ids)]
    scores = score_continuations(model, asked, 1024)
    return torch.tensor([scores[own] / len(own.ids) for own in asked])


def masked_scores(model):
    candidates = [Filled(tuple(text.ids), tuple(text.subwords[1])) for text in align(model.tokenizer, TEXTS, SPANS)]
    return list(candidate_scores(model, candidates, 1024).values())


def replies(model, max_new_tokens=5, is_checked=True):
    return dict(answer_prompts(model, TEXTS, max_new_tokens, is_checked=is_checked))


def verdicts(model):
    return dict(answer_yes_or_no(model, TEXTS))
