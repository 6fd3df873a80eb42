"""Dagster's definitions and resources, the command line, the build of the warehouse and the UI."""

import atexit
import gc

from glottoscope.child import import_ours

import_ours("assets")

# Dagster, dbt and torch make millions of objects that stay. Looking for garbage after every 700 is a tenth of a run.
gc.set_threshold(100_000, 20, 50)
atexit.register(gc.freeze)  # a last collection would take a second, and free nothing that the exit does not
