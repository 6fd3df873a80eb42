"""These helpers run single SQL models of the dbt project on plain tables, in a fraction of the time of a build."""

import jinja2
import yaml

from glottoscope.planning.build_inputs import OURS

VARIABLES = yaml.safe_load((OURS / "dbt_project.yml").read_text())["vars"]
MACROS = "".join(path.read_text() for path in sorted((OURS / "macros").glob("*.sql")))


def build(connection, *models):
    """Makes each model a table of its name. A source is the table of its name in the schema `raw`."""
    for name in models:
        [path] = (OURS / "models").rglob(f"{name}.sql")
        template = jinja2.Template(MACROS + path.read_text(encoding="utf-8"))
        query = template.render(ref=str, source="{}.{}".format, var=VARIABLES.get, config=lambda **_: "")
        connection.execute(f"create or replace table {name} as {query}")


def store(connection, name, rows):
    """Makes a table of a data frame or an Arrow table."""
    connection.register("given", rows).execute(f"create or replace table {name} as from given").unregister("given")
