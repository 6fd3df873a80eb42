"""A study's `template`, which wraps each prompt."""

import re

import pyarrow as pa

from glottoscope.languages import language_name, script_key

PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")


def in_template(questions: pa.Table, template: str | None) -> pa.Table:
    """Other braces, such as those of a JSON example, stay as they are, and so do any in the prompt."""
    if template is None:
        return questions
    parts = PLACEHOLDER.split(template)  # text and names by turns
    codes = questions["prompt_code"].to_pylist()
    names = {code: language_name(script_key(code)) for code in set(codes)}
    asked = []
    for prompt, code in zip(questions["prompt"].to_pylist(), codes, strict=True):
        values = {"prompt": prompt, "language": names[code]}
        asked.append("".join(values[part] if at % 2 else part for at, part in enumerate(parts)))
    return questions.set_column(questions.schema.get_field_index("prompt"), "prompt", pa.array(asked, pa.string()))
