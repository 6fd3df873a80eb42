"""Language identifiers: CLD2, and any fastText classifier, GlotLID among them."""

import re
import struct
from pathlib import Path
from typing import Protocol

from glottoscope.errors import GlottoscopeError

# model.bin is not listed, because it changes with each release.
GLOTLID = {
    "glotlid-v2": ("cis-lmu/glotlid", "model_v2.bin"),
    "glotlid-v3": ("cis-lmu/glotlid", "model_v3.bin"),
}

# Control characters and noncharacters, on which pycld2 raises.
_NOT_TEXT = re.compile(
    "[\0-\x1f\x7f-\x9f\ufdd0-\ufdef"
    + "".join(chr(plane << 16 | last) for plane in range(17) for last in (0xFFFE, 0xFFFF))
    + "]"
)
_FASTTEXT_HEADER = struct.Struct("<14id3i")  # magic, version, 13 settings, 3 sizes of the dictionary
_FASTTEXT_MAGIC = 793712314
_SUPERVISED = 3


class Identifier(Protocol):
    name: str

    def label(self, text: str) -> str:
        """The language of one line of text, as the identifier names it: `iw`, `__label__eng_Latn`."""


class Cld2:
    name = "cld2"

    def label(self, text: str) -> str:
        import pycld2

        _, _, languages = pycld2.detect(_NOT_TEXT.sub(" ", text), isPlainText=True, bestEffort=True)
        return languages[0][1]


class FastText:
    def __init__(self, name: str, path: Path) -> None:
        import fasttext

        self.name = name
        try:
            _require_whole_classifier(path)
            self._model = fasttext.load_model(str(path))
        except (OSError, ValueError, MemoryError) as error:
            raise GlottoscopeError(
                f"Could not read the identifier {path}: {getattr(error, 'strerror', None) or error}. Set "
                f"`identifier` to cld2, {', '.join(GLOTLID)} or the path of a fastText language classifier."
            ) from None

    def label(self, text: str) -> str:
        labels, _ = self._model.predict(text)
        return labels[0] if labels else "und"


def load_identifier(name: str, path: Path | None) -> Identifier:
    """CLD2, or the fastText file at `path` under the name `name`."""
    if path is not None:
        return FastText(name, path)
    if name != Cld2.name:
        raise GlottoscopeError(f"The identifier {name} needs a fastText file. Only cld2 is built in.")
    return Cld2()


def _require_whole_classifier(path: Path) -> None:
    """fastText reads a file that was cut short without complaint, and then hangs or predicts noise."""
    with path.open("rb") as file:
        header = _FASTTEXT_HEADER.unpack(file.read(_FASTTEXT_HEADER.size).ljust(_FASTTEXT_HEADER.size))
        magic, width, kind, n_labels = header[0], header[2], header[9], header[-1]
        if magic != _FASTTEXT_MAGIC:
            raise ValueError("it is not a fastText model")
        if kind != _SUPERVISED:
            raise ValueError("it holds word vectors, not a classifier")
        # The file ends with the output matrix, plain or quantised, after its shape.
        shape = struct.pack("<2q", n_labels, width)
        plain_size = len(shape) + 4 * n_labels * width
        file.seek(max(path.stat().st_size - plain_size - 2048 * (width + 1), 0))
        tail = file.read()
    is_plain = len(tail) >= plain_size and tail[-plain_size:].startswith(shape)
    is_quantised = any(flags + shape in tail for flags in (b"\1\0", b"\1\1"))
    if not is_plain and not is_quantised:
        raise ValueError("the file is incomplete, and needs downloading again")
