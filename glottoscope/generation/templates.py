"""A question's `instruction` and a model's `template`, which wrap each prompt in that order."""

import pyarrow as pa

from glottoscope.conditions import PLACEHOLDER


def asked_prompts(questions: pa.Table, template: str | None) -> list[str]:
    """Returns the text that the model is asked for each row of QUESTIONS."""
    pairs = zip(questions["prompt"].to_pylist(), questions["instruction"].to_pylist(), strict=True)
    instructed = [instruction.replace("{prompt}", prompt) if instruction else prompt for prompt, instruction in pairs]
    return in_template(_with_prompts(questions, instructed), template)["prompt"].to_pylist()


def in_template(questions: pa.Table, template: str | None) -> pa.Table:
    """Puts each prompt into the template. Other braces, such as those of a JSON example or of a prompt, stay."""
    if template is None:
        return questions
    # A bare GPU machine lacks the libraries that name languages.
    from glottoscope.languages import language_name, script_key

    parts = PLACEHOLDER.split(template)  # text and names by turns
    codes = questions["prompt_code"].to_pylist()
    names = {code: language_name(script_key(code)) for code in set(codes)}
    asked = []
    for prompt, code in zip(questions["prompt"].to_pylist(), codes, strict=True):
        values = {"prompt": prompt, "language": names[code]}
        asked.append("".join(values[part] if at % 2 else part for at, part in enumerate(parts)))
    return _with_prompts(questions, asked)


def _with_prompts(questions: pa.Table, prompts: list[str]) -> pa.Table:
    return questions.set_column(questions.schema.get_field_index("prompt"), "prompt", pa.array(prompts, pa.string()))
