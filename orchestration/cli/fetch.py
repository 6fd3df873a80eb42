"""`glottoscope fetch` downloads and pins all that a study needs, and runs nothing."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from glottoscope.answers.language.identifiers import GLOTLID
from glottoscope.errors import GlottoscopeError
from glottoscope.models.checkpoint import Checkpoint, Files
from glottoscope.models.files import ADAPTER_CONFIG, ADAPTER_WEIGHTS, CONFIG, WEIGHT_FILES, find_file, read_json
from glottoscope.planning.project import Project
from glottoscope.steps.inputs import Subject
from glottoscope.study import Runnable
from glottoscope.warehouse.output import as_table
from glottoscope.workspace.datasets import DataFiles, locate
from glottoscope.workspace.pins import pin_lone_tokenizer
from orchestration.cli.dry_run import size_text
from orchestration.cli.logs import quieten_libraries
from orchestration.cli.offline import Need, begin_records, data_needs, need_of, reads_weights, record_fetched

# Loading does without these if it cannot reach them. They are asked for by name, so that a failure is an error.
_OPTIONAL = (
    "generation_config.json",
    "tokenizer_config.json",
    "tokenizer.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.jinja",
    "chat_template.json",
)


def fetch_study(project: Project) -> bool:
    """Says whether all was fetched. What fails is named, and does not stop the rest."""
    quieten_libraries()
    begin_records(project.workspace)
    fetch = _Fetch(project)
    fetch.data()
    fetch.models()
    fetch.identifier()
    sizes = {place: sum(path.stat().st_size for path in paths) for place, paths in fetch.files.items()}
    if sizes:
        rows = [(name, size_text(size), folder) for (name, folder), size in sizes.items()]
        click.echo(as_table(("what", "size", "where"), rows, null="-") + "\n")
    if not fetch.has_failed:
        said = f"{size_text(sum(sizes.values()))} are in place" if sizes else "The study downloads nothing"
        served = any(entry and entry.endpoint for entry in (*project.study.models, project.study.judge))
        click.echo(f"{said}. `glottoscope run` now needs no network{', except for its endpoints' * served}.")
    return not fetch.has_failed


class _Fetch:
    def __init__(self, project: Project) -> None:
        self._project, self._study, self._workspace = project, project.study, project.workspace
        self.files: dict[tuple[str, Path], set[Path]] = {}  # by their source's name and folder
        self.has_failed = False

    def data(self) -> None:
        """Fetches the corpora and reads them once for all jobs, and fetches the catalogue's answers."""
        for key, corpus in self._project.corpora.items():
            with self._trying(key):
                corpus.store()
                for files in corpus.sources:
                    self._add_data(files)
        sources = [files for corpus in self._project.corpora.values() for files in corpus.sources]
        for need in data_needs(self._study):
            paths = [path for files in sources if files.source.path == need.name for path in files.paths]
            self._add(need.name, paths)
            record_fetched(need, paths, self._workspace)
        for model in self._study.models:
            with self._trying(model.name):
                for files in (locate(self._study, "answers", entry) for entry in model.answers or ()):
                    if files.remote:
                        files.digests(self._workspace, files_in=lambda _: [])  # downloads them, and checks them
                        self._add_data(files)

    def models(self) -> None:
        """Fetches for each model and the judge. One checkpoint stands for those of its series that need the same."""
        done = set()
        for model in self._study.models:
            key = need_of(model, self._study), model.checkpoint.series if model.checkpoint else model.name
            if key not in done:
                done.add(key)
                self._entry(model.name, model)
        for entry in self._project.as_written.models:
            if entry.is_series and not self._study.named(entry.name, or_none=True):
                click.echo(
                    f"{entry.name} has no complete checkpoint yet. If they will be adapters of a model on the hub, "
                    "list that model in the study too, or fetch again once there is one.",
                    err=True,
                )
                if entry.tokenizer:
                    self._entry(entry.name, entry.model_copy(update={"hub": None}))
        if self._study.judge:
            self._entry("judge", self._study.judge)

    def identifier(self) -> None:
        if (name := self._study.identifier) in GLOTLID:
            with self._trying("identifier"):
                repository, file = GLOTLID[name]
                if (path := find_file(Files(repository), file, must_know=True)) is None:
                    raise GlottoscopeError(f"{repository} has no {file}. Set `identifier` to the path of a copy.")
                self._add(name, [path])
                record_fetched(Need(name), [path], self._workspace)

    def _entry(self, name: str, entry: Runnable) -> None:
        if (need := need_of(entry, self._study)) is None:
            return
        click.echo(f"{name}: fetching {need.name}", err=True)
        with self._trying(name):
            snapshots = self._model(entry) if entry.hub else self._tokenizer(entry)
            found = {hub: [path for path in folder.rglob("*") if path.is_file()] for hub, folder in snapshots.items()}
            for hub, paths in found.items():
                self._add(hub, paths)
            record_fetched(need, (path for paths in found.values() for path in paths), self._workspace)

    def _model(self, entry: Runnable) -> dict[str, Path]:
        """Returns the folder in the hub's cache of each repository that the model reads."""
        subject = Subject(entry, self._study, self._workspace)
        checkpoint = subject.pin.checkpoint
        snapshots = _small_files([checkpoint.files, checkpoint.adapter, checkpoint.tokenizer])
        subject.outline, subject.tokenization  # noqa: B018  (loading them fetches the vocabulary and any remote code)
        if checkpoint.trust_remote_code:
            _code_of_base_model(checkpoint, subject.outline.whole_config)
        if reads_weights(entry, self._study):
            named = (read_json(checkpoint.files, CONFIG) or {}).get("transformers_weights")
            _weights(checkpoint.files, [named] if named else WEIGHT_FILES)
            if checkpoint.adapter:
                _weights(checkpoint.adapter, ADAPTER_WEIGHTS)
        return snapshots

    def _tokenizer(self, entry: Runnable) -> dict[str, Path]:
        from glottoscope.models.tokenizer_files import read_lone_tokenizer

        files = pin_lone_tokenizer(entry, self._study, self._workspace, lambda: None).files
        snapshots = _small_files([files])
        read_lone_tokenizer(files, entry.trust_remote_code)
        return snapshots

    def _add_data(self, files: DataFiles) -> None:
        self._add(files.name, [path for own in files.remote for path in own.paths])

    def _add(self, name: str, paths: list[Path]) -> None:
        if paths:
            folder = Path(os.path.commonpath([path.parent for path in paths]))
            self.files.setdefault((name, folder), set()).update(paths)

    @contextmanager
    def _trying(self, name: str) -> Iterator[None]:
        try:
            yield
        except GlottoscopeError as error:
            click.echo(f"Error: {name}: {error}", err=True)
            self.has_failed = True


def _small_files(sources: Iterable[Files | None]) -> dict[str, Path]:
    """Fetches the optional files of those sources that are on the hub, and returns each one's folder in the cache."""
    snapshots = {}
    for files in (own for own in sources if own and own.revision):
        paths = [find_file(files, name, must_know=True) for name in (CONFIG, ADAPTER_CONFIG, *_OPTIONAL)]
        if found := next(filter(None, paths), None):
            snapshots[files.location] = found.parent
    return snapshots


def _code_of_base_model(checkpoint: Checkpoint, config: Any) -> None:
    """Remote code can have the class without a head in a module of its own."""
    from glottoscope.models.kinds import auto_class, without_weights

    with suppress(ValueError):  # it has no such class
        without_weights(auto_class(config, "base"), config, checkpoint.trust_remote_code)


def _weights(files: Files, names: Iterable[str]) -> None:
    """Fetches the first of these files that the repository has, with its shards if it is their index."""
    if files.revision is None:
        return
    name = next((name for name in names if find_file(files, name, must_know=True)), None)
    if name is None:
        raise GlottoscopeError(f"{files.location} has no weights that can be loaded, such as {next(iter(names))}.")
    index = (read_json(files, name) or {}) if name.endswith(".json") else {}
    for shard in sorted(set(index.get("weight_map", {}).values())):
        if not find_file(files, shard, must_know=True):
            raise GlottoscopeError(f"{files.location} lacks {shard}, which its {name} names.")
