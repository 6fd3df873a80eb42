"""Which code a cheap step runs, so that a change to it makes the step stale with nobody raising a version."""

import re
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from glottoscope.workspace.digests import digest, files_digests

_ROOT = Path(__file__).parents[2]
# They decide where rows come from and go, not what they are.
_PLUMBING = ("glottoscope.workspace", "glottoscope.study", "glottoscope.progress", "glottoscope.models.loading")
# Libraries that bring their own data or rules, by the name that they are imported under.
_LIBRARIES = {
    "babel": ["babel"],
    "fasttext": ["fasttext-predict"],
    "fontTools": ["fonttools"],
    "langcodes": ["langcodes", "language-data"],
    "py3langid": ["py3langid"],
    "pycld2": ["pycld2"],
    "regex": ["regex"],
    "simplemma": ["simplemma"],
    "snowballstemmer": ["snowballstemmer"],
}
_IMPORT = re.compile(r"^ *(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", re.M)
_DATA_FILE = re.compile(r'"([\w-]+\.csv)"')


@cache
def code_inputs(*modules: str) -> dict[str, Any]:
    """A digest of these modules, all that they import and the tables beside them; and their libraries' versions."""
    files: set[Path] = set()
    versions: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        versions |= {name: _version(name) for name in _LIBRARIES.get(module.split(".")[0], ())}
        path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
        if module.startswith("glottoscope.") and not module.startswith(_PLUMBING) and {path} - files and path.exists():
            source = path.read_text(encoding="utf-8")
            files |= {path, *filter(Path.exists, map(path.with_name, _DATA_FILE.findall(source)))}
            for plain, package, names in _IMPORT.findall(source):
                waiting += [plain or package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    assert files, f"no such module: {modules}"
    return {"code": digest(files_digests(files, _ROOT))[:16]} | versions


_version = cache(version)
