"""The chart libraries, which the page carries with it."""

from contextlib import suppress
from importlib.metadata import version

import altair as alt
from markupsafe import Markup
from platformdirs import user_cache_path

from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import write_text

VEGA_LITE = ".".join(alt.VEGALITE_VERSION.split(".")[:2])


def vega_bundle() -> Markup:
    """Returns Vega, Vega-Embed and Altair's version of Vega-Lite as one script. It is kept, as bundling is slow."""
    prefix, folder = f"vega-{VEGA_LITE}-{version('vl-convert-python')}", user_cache_path("glottoscope")
    for path in folder.glob(f"{prefix}-*.js"):
        if path.stem.endswith(digest(text := path.read_bytes().decode(errors="replace"))):
            return Markup(text)
    import vl_convert

    text = vl_convert.javascript_bundle(vl_version=VEGA_LITE)  # type: ignore[call-arg]
    with suppress(OSError):  # the user's cache folder may be read-only
        write_text(folder / f"{prefix}-{digest(text)}.js", text)
    return Markup(text)
