"""How a language model treats the world's languages. The Python API is `run`, `load_study` and `read_table`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from glottoscope.errors import GlottoscopeError
    from glottoscope.running import run
    from glottoscope.study import Study, load_study
    from glottoscope.warehouse.reading import read_table

__all__ = ["GlottoscopeError", "Study", "load_study", "read_table", "run"]
_HOMES = {
    "GlottoscopeError": "errors",
    "Study": "study",
    "load_study": "study",
    "read_table": "warehouse.reading",
    "run": "running",
}


def __getattr__(name: str) -> Any:
    # The imports are lazy, so that the model passes import on a machine without pydantic or DuckDB.
    if name not in _HOMES:
        raise AttributeError(f"module 'glottoscope' has no attribute {name!r}")
    return getattr(import_module(f"glottoscope.{_HOMES[name]}"), name)
