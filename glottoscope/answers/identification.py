"""The language of each response, and of its prompt as a check on the identifier."""

from collections import Counter
from collections.abc import Callable
from functools import cache

import pyarrow as pa

from glottoscope.answers.identifiers import Identifier
from glottoscope.answers.replies import without_reasoning
from glottoscope.languages import is_unidentified, label_language
from glottoscope.notes import Notes
from glottoscope.progress import progress
from glottoscope.schemas import RESPONSE_LANGUAGES


def identify(generations: pa.Table, identifier: Callable[[], Identifier], notes: Notes) -> pa.Table:
    """GENERATIONS to RESPONSE_LANGUAGES, row for row. An imported label wins over the identifier."""
    load = cache(identifier)

    @cache
    def read(text: str) -> str | None:
        line = " ".join(text.split())
        return load().label(line) if line else None

    labels, sources, checked, prompt_labels = [], [], [], []
    columns = (generations[name].to_pylist() for name in ("dataset", "imported_label", "response", "prompt"))
    with progress("Identifying languages", len(generations), "responses") as bar:
        for dataset, imported, response, prompt in zip(*columns, strict=True):
            is_ours = imported is None and response is not None
            # That task of the Language Confusion Benchmark asks in English for an answer in another language.
            is_checked = is_ours and bool(prompt and prompt.strip()) and dataset != "crosslingual"
            labels.append(read(without_reasoning(response)) if is_ours else imported)
            sources.append(load().name if is_ours else None if imported is None else "imported")
            checked.append(is_checked)
            prompt_labels.append(read(prompt) if is_checked else None)
            bar.update()

    languages = {label: label_language(label) if label else None for label in {*labels, *prompt_labels}}
    unknown = {
        label: count
        for label, count in Counter(labels).most_common()
        if label and not languages[label] and not is_unidentified(label)
    }
    notes.leave_out("language label names no known language", sum(unknown.values()))
    if unknown:
        notes.details["unknown_labels"] = [label[:40] for label in unknown][:20]
    return pa.table(
        {
            **{name: generations[name] for name in ("dataset", "prompt_code", "question_id")},
            "label": labels,
            "response_language": [languages[label] for label in labels],
            "label_source": sources,
            "is_prompt_checked": checked,
            "identified_prompt_language": [languages[label] for label in prompt_labels],
        },
        schema=RESPONSE_LANGUAGES,
    )
