"""A pattern under `hub` becomes a model for each checkpoint: those that are there, and those that were measured."""

import re
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

from glottoscope.errors import GlottoscopeError
from glottoscope.models.files import ADAPTER_CONFIG
from glottoscope.models.folders import lacking_tokenizer, lacking_weights, logged_losses
from glottoscope.study import Model, Study
from glottoscope.study.patterns import Pattern
from glottoscope.workspace.folders import (
    Record,
    first_and_last,
    has_weights_of,
    is_same_place,
    measured_names,
    read_record,
    record_path,
    recorded_names,
)
from glottoscope.workspace.layout import Workspace


def with_checkpoints(study: Study, workspace: Workspace) -> Study:
    """Returns the study with each series replaced by its checkpoints. What is wrong with one is noted, not raised."""
    if not any(model.is_series for model in study.models):
        return study
    records = {name: read_record(name, workspace) for name in recorded_names(workspace)}
    measured = measured_names(workspace)
    models, remarks, mistakes = [], [], {}
    for entry in study.models:
        if not entry.is_series:
            models.append(entry)
            continue
        series = _Series(entry, study, workspace, records, measured)
        models += series.checkpoints()
        remarks += series.remarks
        try:
            series.check()
        except GlottoscopeError as error:
            mistakes[entry.name] = f"{study.path}: {error}"
    return study.with_checkpoints(models, remarks, mistakes)


class _Series:
    def __init__(
        self, entry: Model, study: Study, workspace: Workspace, records: dict[str, Record | None], measured: set[str]
    ) -> None:
        self._entry, self._study, self._workspace = entry, study, workspace
        self._pattern = Pattern.of(entry.source)
        self._damaged = [name for name, own in records.items() if own is None and name in measured]
        found = (self._as_checkpoint(own) for own in records.values() if own and own.model in measured)
        self._records = [own for own in found if own.step is not None]
        self.remarks: list[str] = []
        self._matches: dict[int, list[str]] = {}  # step -> the names that match, whether they are complete or not
        self._present: dict[int, str] = {}  # step -> the path of a complete checkpoint
        self._is_same = cache(lambda known, path: has_weights_of(known, study.locate(path), workspace))
        self._look()
        self._known = self._recall()
        seen = [own for own in records.values() if own and own.series == entry.name and self._is_here(own)]
        if missed := sorted({own.step or 0 for own in seen} - self._matches.keys() - self._known.keys()):
            self.remarks.append(
                f"{entry.name}: deleted before they were measured: steps {', '.join(map(str, missed))}."
            )

    def checkpoints(self) -> list[Model]:
        paths = {step: self._pattern.path(self._pattern.name_in(own.source)) for step, own in self._known.items()}
        return [
            self._entry.at_step(step, path, self._known[step].model if step in self._known else None)
            for step, path in sorted((paths | self._present).items())
        ]

    def _look(self) -> None:
        parent = self._study.locate(str(self._pattern.parent))
        for name in sorted(
            path.name for path in parent.glob("*") if self._pattern.matches(path.name) and path.is_dir()
        ):
            path, step = self._pattern.path(name), self._pattern.step(name)
            if step is None:
                self.remarks.append(f"{self._entry.name}: {path} is left out, since its name does not give one step.")
                continue
            self._matches.setdefault(step, []).append(name)
            if lacking := self._lacking(self._study.locate(path)):
                self.remarks.append(f"{self._entry.name}: {path} waits until it is complete: {lacking}.")
            else:
                self._present[step] = path

    def _lacking(self, folder: Path) -> str | None:
        try:
            if (lacking := lacking_weights(folder)) or self._entry.tokenizer:
                return lacking
            # A Trainer writes the tokenizer after the weights, and these two files after the tokenizer.
            is_past_it = (folder / "training_args.bin").exists() or (folder / "trainer_state.json").exists()
            lacking = None if is_past_it else lacking_tokenizer(folder)
        except FileNotFoundError:
            return "it is being deleted"
        if lacking == "it has no tokenizer":
            return (
                None if (folder / ADAPTER_CONFIG).exists() else f"{lacking}, and the entry names none under `tokenizer`"
            )
        return lacking

    def _as_checkpoint(self, record: Record) -> Record:
        """Gives a step to a folder that the pattern matches, and that was measured under an entry of its own."""
        name = self._pattern.name_in(record.source)
        if record.series or "hub" not in record.folders or not self._pattern.matches(name) or not self._is_here(record):
            return record
        step = self._pattern.step(name)
        return replace(
            record, step=step, series=self._entry.name if record.model == f"{self._entry.name}-{step}" else None
        )

    def _recall(self) -> dict[int, Record]:
        """Returns the measured checkpoints by their steps.

        They are those of this name and place. If the series was renamed or its folder moved, a checkpoint with the
        same weights shows that, and brings the steps before it along.
        """
        others = {model.name for model in self._study.models} - {self._entry.name}
        related = [record for record in self._records if record.series not in others]
        same = [record for record in related if record.step in self._present and self._has_its_weights(record)]
        reach = {record.series: record.step or 0 for record in sorted(same, key=lambda record: record.step or 0)}
        earlier = [record for record in related if (record.step or 0) <= reach.get(record.series, -1)]
        own = [record for record in self._own() if record in earlier or self._is_here(record)]
        return self._by_step(earlier) | self._by_step(own)

    def _own(self) -> list[Record]:
        return [record for record in self._records if record.series == self._entry.name]

    def _by_step(self, records: list[Record]) -> dict[int, Record]:
        return {own.step or 0: own for own in records if self._pattern.matches(self._pattern.name_in(own.source))}

    def _is_here(self, record: Record) -> bool:
        return is_same_place(record.source, self._pattern.path(self._pattern.name_in(record.source)), self._study)

    def _has_its_weights(self, record: Record) -> bool:
        return self._is_same(record.folders["hub"], self._present[record.step or 0])

    def check(self) -> None:
        name, pattern = self._entry.name, self._entry.source
        for model in self._damaged:
            if (found := re.fullmatch(rf"{re.escape(name)}-(\d+)", model)) and int(found[1]) not in self._present:
                raise GlottoscopeError(
                    f"{record_path(model, self._workspace)}, which says what {model} was, is damaged. Restore it from "
                    f"a backup, or give that checkpoint up with `glottoscope prune STUDY --model {model}`."
                )
        if not self._matches and not self._known:
            other = next((own.series for own in self._records if self._is_here(own) and own.series != name), None)
            raise GlottoscopeError(
                f"`hub: {pattern}` of {name} matches no folder with a step in its name, such as checkpoint-500. "
                + (f"Those that it matched were measured as the series {other}. " if other else "")
                + f"Check the pattern, which starts from {self._study.locate('.')}, or wait for the first checkpoint."
            )
        for step, (first, *others) in self._matches.items():
            if others:
                raise GlottoscopeError(
                    f"{first} and {others[0]} are both step {step} of {name}. Move one, or narrow `hub: {pattern}`."
                )
        self._require_one_run()

    def _require_one_run(self) -> None:
        for step, record in sorted(self._known.items()):
            if step in self._present and not self._has_its_weights(record):
                raise self._other_run(f"{self._present[step]} has other weights than step {step} had", step)
        for record in self._own():
            if not self._is_here(record) and self._known.get(record.step or 0) != record:
                raise self._other_run(f"{record.model} was {record.source}, and `hub` shows no sign of that run")
        # A checkpoint's log is compared once, with the first and the last loss of each other one.
        unchecked = [step for step in self._present if step not in self._known or not self._known[step].losses]
        logs = {step: logged_losses(self._study.locate(self._present[step])) for step in unchecked}
        if any(logs.values()):
            latest = max(self._present)
            logs[latest] = logged_losses(self._study.locate(self._present[latest]))
        marks = {step: first_and_last(log) for step, log in logs.items()}
        marks |= {step: dict(record.losses) for step, record in self._known.items() if record.losses}
        for (other, mark), (step, log) in product(sorted(marks.items()), sorted(logs.items())):
            if any(log.get(at, loss) != loss for at, loss in mark.items()):
                raise self._other_run(f"{self._present[step]} logged other losses than step {other}", other)

    def _other_run(self, sign: str, step: int | None = None) -> GlottoscopeError:
        name = self._entry.name
        since = [f"--model {own.model}" for at, own in sorted(self._known.items()) if step is not None and at >= step]
        return GlottoscopeError(
            f"{name} would mix two training runs in one curve: {sign}. Nothing was changed. To keep both, leave this "
            "entry to the earlier run: move the new checkpoints to another folder, and list that under a new `name`. "
            "To give the earlier run up, delete those of its checkpoints that are left, and run "
            f"`glottoscope prune STUDY --model {name}`."
            + (f" If training was resumed from before step {step}, use only `{' '.join(since)}`." if since else "")
        )
