"""The per-model assets: what each depends on. passes.py computes them."""

from dataclasses import dataclass

import pyarrow as pa

from glottoscope import schemas


@dataclass(frozen=True)
class Analysis:
    """Steps that are published together or not at all."""

    name: str
    kinds: tuple[str, ...]  # the models that can do it
    corpora: tuple[str, ...]  # it runs when the study has any of these
    needs: str  # for a model that cannot


@dataclass(frozen=True)
class Step:
    name: str
    analysis: Analysis
    schema: pa.Schema
    description: str
    version: int  # raise it when the same inputs would give other rows
    corpora: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # of the corpus, if a change to its other columns must not make the step stale
    upstream: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()  # see `Project.setting`


_LOCAL = ("decoder", "masked", "encoder")
_WEIGHTS = "a model's weights (`hub`)"
SIMILARITY = Analysis("similarity", _LOCAL, ("words", "sentences"), _WEIGHTS)
PROBES = Analysis("probes", _LOCAL, ("pos",), _WEIGHTS)
TREES = Analysis("trees", _LOCAL, ("treebanks",), _WEIGHTS)
ANSWERS = Analysis(
    "answers",
    ("decoder", "endpoint", "imported"),
    ("questions",),
    "an endpoint, `answers`, or a text decoder",
)
FACTS = Analysis("facts", ("decoder", "masked"), ("facts",), "a text decoder, or an encoder with its masked-word head")
ANALYSES = (SIMILARITY, PROBES, TREES, ANSWERS, FACTS)

_PROMPTS = ("dataset", "prompt_code", "question_id", "prompt")
_STEPS = (
    Step(
        "embeddings",
        SIMILARITY,
        schemas.EMBEDDINGS,
        "The mean hidden state of each word and sentence, at every layer.",
        version=1,
        corpora=("words", "sentences"),
        settings=("model", "dtype", "start token"),
    ),
    Step(
        "pair_similarities",
        SIMILARITY,
        schemas.PAIR_SIMILARITIES,
        "Cosine, centred cosine and retrieval for each pair of languages and layer.",
        version=1,
        upstream=("embeddings",),
    ),
    Step(
        "similarity_controls",
        SIMILARITY,
        schemas.SURFACE_CONTROLS,
        "How far apart the languages' words and sentences are in their subwords and scripts alone.",
        version=1,
        corpora=("words", "sentences"),
        upstream=("embeddings",),
    ),
    Step(
        "probe_results",
        PROBES,
        schemas.PROBE_RESULTS,
        "Part-of-speech probes, trained on each language and layer and tested on every language.",
        version=1,
        corpora=("pos",),
        columns=("language", "split", "text", "start", "end", "label"),
        settings=("model", "dtype", "start token"),
    ),
    Step(
        "probe_controls",
        PROBES,
        schemas.SURFACE_CONTROLS,
        "How far apart the languages' probed sentences are in their subwords and scripts alone.",
        version=1,
        corpora=("pos",),
        upstream=("probe_results",),
    ),
    Step(
        "induced_trees",
        TREES,
        schemas.INDUCED_TREES,
        "The tree that each layer's attention and hidden states suggest for each sentence, with its gaps.",
        version=1,
        corpora=("treebanks",),
        columns=("language", "sentence_id", "text", "starts", "ends", "heads", "gold_tree"),
        settings=("model", "dtype", "start token"),
    ),
    Step(
        "tree_comparisons",
        TREES,
        schemas.TREE_COMPARISONS,
        "Edit distances from the induced trees to every language's gold trees, with baselines.",
        version=2,
        corpora=("treebanks",),
        upstream=("induced_trees",),
    ),
    Step(
        "tree_controls",
        TREES,
        schemas.SURFACE_CONTROLS,
        "How far apart the languages' treebank sentences are in their subwords and scripts alone.",
        version=1,
        corpora=("treebanks",),
        upstream=("induced_trees",),
    ),
    Step(
        "generations",
        ANSWERS,
        schemas.GENERATIONS,
        "The response to each prompt: generated here, requested from an endpoint, or imported.",
        version=1,
        corpora=("questions",),
        columns=_PROMPTS,
        settings=("model", "generation"),
    ),
    Step(
        "response_languages",
        ANSWERS,
        schemas.RESPONSE_LANGUAGES,
        "The kind of each response, its language, its script and the languages of its lines.",
        version=2,
        corpora=("questions",),
        columns=_PROMPTS,
        upstream=("generations",),
        settings=("identifier",),
    ),
    Step(
        "verdicts",
        ANSWERS,
        schemas.VERDICTS,
        "Whether each response is correct: imported, matched with gold answers, or judged.",
        version=2,
        corpora=("questions",),
        upstream=("generations", "response_languages"),
        settings=("judge",),
    ),
    Step(
        "fact_rankings",
        FACTS,
        schemas.FACT_RANKINGS,
        "The model's score for every candidate answer of each fact.",
        version=1,
        corpora=("facts",),
        settings=("model", "dtype", "start token"),
    ),
    Step(
        "fact_controls",
        FACTS,
        schemas.SURFACE_CONTROLS,
        "How far apart the languages' facts are in their subwords and scripts alone.",
        version=1,
        corpora=("facts",),
        upstream=("fact_rankings",),
    ),
)
STEPS = {step.name: step for step in _STEPS}  # upstream steps come first
