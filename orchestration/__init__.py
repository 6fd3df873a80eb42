"""Dagster definitions, the dbt build, and the command line."""

import atexit
import gc

# Dagster, dbt and torch make millions of objects that stay. Looking for garbage after every 700 is a tenth of a run.
gc.set_threshold(100_000, 20, 50)
atexit.register(gc.freeze)  # the last look would take a second, and free nothing that the exit does not
