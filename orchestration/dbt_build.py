"""The process that builds the draft. dbt takes seconds to load and parse, which it does while `raw` is written."""

import sys
from typing import Any

from filelock import FileLock

DRAFT_LOCK = "draft.lock"  # the parent holds it until the draft is ready
RESULTS = "target/run_results.json"
_OPTIONS = ["--log-level-file", "none", "--no-write-json"]


def main() -> None:
    from dbt.cli.main import dbtRunner

    parsed: Any = dbtRunner().invoke(["parse", *_OPTIONS])
    if not parsed.success:
        sys.exit(str(parsed.exception))
    with FileLock(DRAFT_LOCK):
        # Unit tests check the SQL, not the data: they belong to the project's own test suite.
        built: Any = dbtRunner(parsed.result).invoke(["build", "--exclude-resource-type", "unit_test", *_OPTIONS])
    if built.exception:
        sys.exit(str(built.exception))
    built.result.write(RESULTS)
    sys.exit(0 if built.success else 1)
