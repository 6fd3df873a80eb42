"""The templates, which escape all text that they are given."""

import json
import re
from functools import cache

import jinja2
from markupsafe import Markup, escape


def template(name: str) -> jinja2.Template:
    return _environment().get_template(name)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("glottoscope.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    # Columns are listed in the order of their dicts.
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "indented": lambda record: json.dumps(record, indent=1, ensure_ascii=False),
        "with_code": _with_code,
        "breakable": _breakable,
    }
    return environment


def _breakable(text: str) -> Markup:
    """Escapes the text, and lets a line break inside a hash or path that is longer than any word."""
    parts = re.split(r"(\S{24,})", text)
    return Markup().join(
        Markup('<span class="long">%s</span>') % part if i % 2 else part for i, part in enumerate(parts)
    )


def _with_code(text: str) -> Markup:
    """Escapes the text, and shows what stands between backticks as code."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        return escape(text)
    return Markup().join(Markup("<code>%s</code>") % part if i % 2 else part for i, part in enumerate(parts))
