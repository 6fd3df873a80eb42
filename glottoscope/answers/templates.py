"""A study's `template`, which wraps each prompt."""

import re

import pyarrow as pa

from glottoscope.languages import language_name

PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")


def in_template(questions: pa.Table, template: str | None) -> pa.Table:
    """Other braces, such as those of a JSON example, stay as they are, and so do any in the prompt."""
    if template is None:
        return questions
    parts = PLACEHOLDER.split(template)  # text and names by turns
    names = {key: language_name(key) for key in questions["language"].unique().to_pylist()}
    asked = []
    for prompt, language in zip(questions["prompt"].to_pylist(), questions["language"].to_pylist(), strict=True):
        values = {"prompt": prompt, "language": names[language]}
        asked.append("".join(values[part] if at % 2 else part for at, part in enumerate(parts)))
    return questions.set_column(questions.schema.get_field_index("prompt"), "prompt", pa.array(asked, pa.string()))
