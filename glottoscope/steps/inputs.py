"""What a step is handed: one model of the study, and the data. It sees no other model's results, and no plan."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import pyarrow as pa

from glottoscope.corpora.formats import FORMATS
from glottoscope.errors import GlottoscopeError
from glottoscope.study import Model, Runnable, Study
from glottoscope.workspace.corpora import Corpus
from glottoscope.workspace.datasets import DataFiles, locate
from glottoscope.workspace.digests import digest
from glottoscope.workspace.folders import Folder, Record, recall, remember
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.pins import Pin, Version, pin_lone_tokenizer, pin_model
from glottoscope.workspace.tokenization import Tokenization, tokenization

if TYPE_CHECKING:
    from glottoscope.models.loading import LoadedModel

T = TypeVar("T")
NEEDS_WEIGHTS = "item that would need the weights, which are gone"  # a reason for leaving it out


class Subject:
    """A model or a judge, and what can be known of it without running it. Each fact is looked up once."""

    def __init__(self, entry: Runnable, study: Study, workspace: Workspace) -> None:
        self.entry, self.study, self.workspace = entry, study, workspace

    @cached_property
    def pin(self) -> Pin:
        pin = pin_model(self.entry, self.study, self.workspace, self._recall)
        self._remember(pin.folders)
        return pin

    def remember_as_measured(self) -> None:
        if self.entry.source:
            self._remember(self.pin.folders if self.entry.hub else self.lone_tokenizer.as_tokenizer, has_made=True)

    def _remember(self, folders: Mapping[str, Folder], has_made: bool = False) -> None:
        if isinstance(self.entry, Model):
            remember(self.entry, folders, self.study, self.workspace, has_made)

    def _recall(self) -> Record | None:
        return recall(self.entry, self.study, self.workspace) if isinstance(self.entry, Model) else None

    @property
    def is_gone(self) -> bool:
        """Whether its weights lay in a folder that is gone. It can still tokenise."""
        return bool(self.entry.hub and self.pin.gone)

    def look_again(self) -> None:
        """Notices a folder that a training run has deleted since it was pinned. Raises if it has written another."""
        if not self.entry.hub or not self.pin.folders:
            return
        now = pin_model(self.entry, self.study, self.workspace, self._recall)
        if now.identity != self.pin.identity:
            raise GlottoscopeError(f"{self.entry.hub} changed while the run was using it. Run again.")
        if now != self.pin:
            vars(self).pop("outline", None)
            self.pin = now

    def require_weights(self) -> None:
        """Raises unless the weights are still those that were pinned. It is called just before they are loaded."""
        self.look_again()
        if self.is_gone:
            raise GlottoscopeError(f"{self.pin.gone} was deleted before its weights could be loaded. Run again.")

    @cached_property
    def lone_tokenizer(self) -> Version:
        """The version of an entry that is a tokenizer alone."""
        version = pin_lone_tokenizer(self.entry, self.study, self.workspace, self._recall)
        self._remember(version.as_tokenizer)
        return version

    @cached_property
    def tokenizer(self) -> Any:
        from glottoscope.models.tokenizer_files import read_lone_tokenizer

        if self.entry.hub:
            return self.outline.tokenizer
        return read_lone_tokenizer(self.lone_tokenizer.files, self.entry.trust_remote_code)

    @cached_property
    def tokenization(self) -> Tokenization:
        if not self.pin.has_tokenizer and (record := self._recall()):
            return Tokenization(record.start_token, None)
        return tokenization(self.pin, self.workspace)

    @cached_property
    def outline(self) -> "LoadedModel":
        """The model without its weights."""
        from glottoscope.models.loading import load_outline

        return load_outline(self.pin.checkpoint)

    @property
    def identity(self) -> dict[str, Any]:
        """Which model this is, for stamps. They are published, so a server's address is only a digest."""
        if self.entry.endpoint:
            return self._served(server=digest(self.entry.endpoint.url))
        return self.pin.identity if self.entry.hub else self.lone_tokenizer.identity

    @property
    def replier(self) -> str:
        """The digest under which journals keep this model's replies."""
        return digest(self._served(url=self.entry.endpoint.url) if self.entry.endpoint else self.identity)

    @property
    def prompt_settings(self) -> dict[str, Any]:
        """The settings that a step which asks this model gets from its tokenizer."""
        return self.tokenization.prompt_settings if self.entry.hub else {}

    def _served(self, **where: str) -> dict[str, Any]:
        assert self.entry.endpoint is not None
        revision = {"revision": self.entry.revision} if self.entry.revision else {}
        return where | {"model": self.entry.endpoint.model} | revision


class Inputs(Subject):
    """A model with the data that it is measured on."""

    def __init__(
        self,
        model: Model,
        study: Study,
        workspace: Workspace,
        corpora: Mapping[str, Corpus],
        judge: Subject | None,
        is_forced: bool = False,
    ) -> None:
        super().__init__(model, study, workspace)
        self.model, self.corpora, self.judge = model, corpora, judge
        self._is_forced = is_forced
        self._worked_out: dict[Callable[[Inputs], Any], Any] = {}

    @property
    def is_forced(self) -> bool:
        """Whether to plan as if nothing of the model's were stored. What cannot be made again is never forced."""
        return self._is_forced and not self.is_gone

    @property
    def kind(self) -> str:
        if self.model.hub:
            return self.pin.facts.kind
        return "imported" if self.model.answers else "endpoint" if self.model.endpoint else "tokenizer"

    @property
    def answer_files(self) -> list[DataFiles]:
        return [locate(self.study, "answers", value) for value in self.model.answers or ()]

    @property
    def condition_settings(self) -> dict[str, Any]:
        """The model's `condition_settings`, with the layer that is really steered."""
        steer = self.model.steer
        own = {"steer": steer.settings(self.model.seed, self.pin.facts.n_layers)} if steer else {}
        return self.model.condition_settings | own

    def weights(self) -> dict[str, Any]:
        """Returns the settings of a step that runs the model over texts."""
        # `dtype` is as written: with `auto`, a workspace from a GPU stays fresh on a laptop.
        return {"model": self.identity, "dtype": self.study.dtype} | self.tokenization.text_settings

    def rows(self, key: str) -> pa.Table:
        """Returns a corpus, with no rows if the study lacks it."""
        return self.corpora[key].rows() if key in self.corpora else FORMATS[key].schema.empty_table()

    def once(self, work: Callable[["Inputs"], T]) -> T:
        """Remembers what several steps would each work out."""
        if work not in self._worked_out:
            self._worked_out[work] = work(self)
        return self._worked_out[work]
