from collections.abc import Callable
from typing import Any

import numba


def compiled(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compiles with numba, to run without the GIL.

    numba keeps the machine code beside the source or, if that is read-only, in the user's cache folder. It
    only notices changes to the function's own file, so compiled functions must not call across files.
    """
    try:
        return numba.njit(nogil=True, cache=True, **options)(function)
    except RuntimeError:  # neither folder is writable
        return numba.njit(nogil=True, **options)(function)
