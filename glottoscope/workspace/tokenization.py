"""How a pinned model's texts become ids, as far as fingerprints must know it."""

from typing import Any, NamedTuple

from glottoscope.models.rebuilt_tokenizers import Difference, difference, is_rebuilt
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.pin_files import read_pin, write_pin
from glottoscope.workspace.pins import Pin


class Tokenization(NamedTuple):
    """What a fingerprint must say about a model's ids, beyond naming its files."""

    start_token: int | None  # the id that we put before each text
    differs_on: Difference | None  # where its tokenizer.json gives other ids than transformers' class for it

    @property
    def text_settings(self) -> dict[str, Any]:
        """The settings of a step that reads words or sentences."""
        start = {} if self.start_token is None else {"start token": self.start_token}
        return start | (self.prompt_settings if self.differs_on == "texts" else {})

    @property
    def prompt_settings(self) -> dict[str, Any]:
        """The settings of a step that asks the model."""
        return {"token ids": "tokenizer.json"} if self.differs_on else {}


def tokenization(pin: Pin, workspace: Workspace) -> Tokenization:
    """Returns how the model's texts become ids. Finding out takes seconds and torch, so the answer is remembered."""
    key = [pin.identity["hub"], pin.facts.revision, *(part.identity for part in (pin.base, pin.tokenizer) if part)]
    name = f"{digest(key)}.tokenization"
    record = read_pin(workspace, name)
    if isinstance(record, dict) and record.keys() == set(Tokenization._fields):
        return Tokenization(**record)
    from glottoscope.models.loading import load_config, load_tokenizer
    from glottoscope.models.start_token import start_ids

    ours = load_tokenizer(pin.checkpoint)
    differs_on = difference(ours, load_tokenizer(pin.checkpoint, as_rebuilt=True)) if is_rebuilt(ours) else None
    found = Tokenization(next(iter(start_ids(load_config(pin.checkpoint), ours)), None), differs_on)
    write_pin(workspace, name, found._asdict())
    return found
