"""The steps of the answers analysis."""

from glottoscope.answers import lookups, schemas
from glottoscope.answers.steps import answering, identifying, judging, steered
from glottoscope.answers.steps.directions import DIRECTIONS
from glottoscope.steps.declaration import Analysis, Step
from glottoscope.steps.inputs import Subject
from glottoscope.study import Study

# Without the gold answers: mending those must not ask the model again.
_PROMPTS = ("dataset", "prompt_code", "question_id", "prompt")

GENERATIONS: Step = Step(
    "generations",
    "The response to each prompt: generated here, requested from an endpoint, or imported.",
    schemas.GENERATIONS,
    answering.compute,
    settings=answering.settings,
    corpora=("questions",),
    columns=(*_PROMPTS, "instruction", "max_new_tokens"),
    upstream=(DIRECTIONS,),
    estimate=answering.estimate,
    is_made_in_part=True,
    check=answering.check,
    is_unused={"max_reasoning_tokens": answering.is_reasoning_budget_unused},
)
RESPONSE_LANGUAGES: Step = Step(
    "response_languages",
    "The kind of each response, its language, its script and the languages of its lines.",
    schemas.RESPONSE_LANGUAGES,
    lambda task: identifying.compute(task, task.upstream[GENERATIONS.name]),
    code=("glottoscope.answers.steps.identifying",),
    settings=identifying.settings,
    corpora=("questions",),
    columns=(*_PROMPTS, "context", "instruction"),
    upstream=(GENERATIONS,),
    estimate=identifying.estimate,
)
VERDICTS = Step(
    "verdicts",
    "Whether each response is correct: imported, matched with gold answers, or judged.",
    schemas.VERDICTS,
    lambda task: judging.compute(task, task.upstream[GENERATIONS.name], task.upstream[RESPONSE_LANGUAGES.name]),
    code=("glottoscope.answers.steps.judging",),
    settings=judging.settings,
    corpora=("questions",),
    upstream=(GENERATIONS, RESPONSE_LANGUAGES),
    estimate=judging.estimate,
    check=judging.check,
)


def _check_study(study: Study, judge: Subject | None) -> None:
    judging.check_study(study, judge)
    identifying.check_study(study)


ANSWERS = Analysis(
    "answers",
    "Answering questions",
    (DIRECTIONS, GENERATIONS, RESPONSE_LANGUAGES, VERDICTS),
    kinds=("decoder", "encoder-decoder", "endpoint", "imported"),
    needs="an endpoint, `answers`, or a model that writes text",
    lookups=(lookups.PROMPT_LANGUAGES, lookups.IDENTIFIER_REFERENCE),
    check_study=_check_study,
    check_model=steered.check_model,
)
