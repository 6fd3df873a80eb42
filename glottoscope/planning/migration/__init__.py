"""Brings a workspace of an earlier format to today's, in place. No other code knows an earlier format.

Each file changes in one rename, and one that has changed is passed over, so a killed migration goes on where it was.
"""

from glottoscope.planning.migration.journals import claim_journals
from glottoscope.planning.migration.results import stamp_of_any_format
from glottoscope.planning.migration.upgrade import migrate, preview

__all__ = ["claim_journals", "migrate", "preview", "stamp_of_any_format"]
