"""The templates, which escape all text that they are given."""

import json
from functools import cache

import jinja2
from markupsafe import Markup, escape


@cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("glottoscope.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Columns are listed in the order of their dicts.
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "indented": lambda record: json.dumps(record, indent=1, ensure_ascii=False),
        "with_code": _with_code,
    }
    return environment.get_template(name)


def _with_code(text: str) -> Markup:
    """Escapes the text, and shows what stands between backticks as code."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        return escape(text)
    return Markup().join(Markup("<code>%s</code>") % part if i % 2 else part for i, part in enumerate(parts))
