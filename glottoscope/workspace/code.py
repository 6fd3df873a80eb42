"""The fingerprint of our own code. A change to it makes a cheap step, the warehouse or the report stale."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from glottoscope.workspace.digests import digest, files_digests

_LIBRARY = Path(__file__).parents[1]
# These modules decide where rows come from and where they go, but not what they are.
_PLUMBING = tuple(f"glottoscope.{name}" for name in ("steps", "workspace", "study", "progress", "models.loading"))
# These libraries bring their own data or rules. The keys are the names that they are imported under.
_LIBRARIES = {
    "babel": ["babel"],
    "cyrtranslit": ["cyrtranslit"],
    "fasttext": ["fasttext-predict"],
    "fontTools": ["fonttools"],
    "lang2vec": ["lang2vec"],
    "langcodes": ["langcodes", "language-data"],
    "opencc": ["opencc"],
    "py3langid": ["py3langid"],
    "pycld2": ["pycld2"],
    "regex": ["regex"],
    "simplemma": ["simplemma"],
    "snowballstemmer": ["snowballstemmer"],
    "unicode_rbnf": ["unicode-rbnf"],
}
_IMPORT = re.compile(r"^ *(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", re.M)


@cache
def code_inputs(*modules: str) -> dict[str, Any]:
    """Returns a digest of these modules, all that they import and the data beside them, and libraries' versions."""
    assert all(map(_file, modules)), f"no such module: {modules}"
    files: set[Path] = set()
    versions: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        versions |= {name: _version(name) for name in _LIBRARIES.get(module.split(".")[0], ())}
        if not module.startswith(_PLUMBING) and (path := _file(module)) and path not in files:
            files.add(path)
            waiting += _imports(path.read_text(encoding="utf-8"))
    files |= {data for folder in {path.parent for path in files} for data in _data_in(folder)}
    return {"code": digest(files_digests(files, _LIBRARY))[:16]} | versions


def our_modules_in(source: str) -> set[str]:
    """Returns the modules of the library that this Python source imports."""
    return set(filter(_file, _imports(source)))


def _imports(source: str) -> Iterator[str]:
    """Yields every name that may be an imported module, since `from a import b` does not say what b is."""
    for plain, package, names in _IMPORT.findall(source):
        yield plain or package
        yield from (f"{package}.{name}" for name in re.findall(r"\w+", names))


def _file(module: str) -> Path | None:
    top, *rest = module.split(".")
    if top != _LIBRARY.name or not rest:
        return None
    path = _LIBRARY.joinpath(*rest)
    return next(filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py")), None)


def _data_in(package: Path) -> Iterator[Path]:
    """Yields the package's tables and templates. The folders at the library's top hold sample studies, not code."""
    for entry in package.iterdir():
        is_data_folder = entry.is_dir() and package != _LIBRARY and not (entry / "__init__.py").exists()
        for path in entry.rglob("*") if is_data_folder else [entry]:
            is_hidden = path.name.startswith(".") or path.parent.name == "__pycache__"
            if path.is_file() and path.suffix != ".py" and not is_hidden:
                yield path


_version = cache(version)
