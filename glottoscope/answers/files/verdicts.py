"""Whether the verdicts of a model's files can be read."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from glottoscope.answers.files.rows import Row
from glottoscope.answers.grading.verdict_words import read_verdict
from glottoscope.corpora.cells import MISSING
from glottoscope.errors import GlottoscopeError

_LOPSIDED_SHARE = 0.1


def check_verdicts(rows: Iterable[Row]) -> None:
    """Where only "no" can be read, and the file's word for yes cannot, accuracy would be 0."""
    groups: dict[str | None, list[Row]] = defaultdict(list)  # None is all languages
    for row in rows:
        if row.fields.get("imported_verdict"):
            groups[None].append(row)
            groups[row.code].append(row)
    for code, own in groups.items():
        texts = Counter(row.fields["imported_verdict"] for row in own)
        if {True, False} <= set(map(read_verdict, texts)):
            continue
        unread = [text for text in texts if read_verdict(text) is None and text not in MISSING | {"nan"}]
        words = unread if code is None else [text for text in unread if " " not in text]
        if words and (code is None or sum(map(texts.__getitem__, words)) >= _LOPSIDED_SHARE * len(own)):
            place = next(row.place for row in own if row.fields["imported_verdict"] == words[0])
            raise GlottoscopeError(
                f"{place}: cannot tell whether the verdict {words[0][:40]!r} means right or wrong, and without it "
                f"the verdicts{f' in {code}' if code else ''} would not have both. Write yes or no, or leave it empty."
            )
