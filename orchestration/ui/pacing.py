"""How often the schedule and the sensors look at a study."""

import math
from time import monotonic

from glottoscope.study import Study

SENSOR_SECONDS = 10
TOO_SOON = "The study has many models, and they were looked at a moment ago."
_WHILE_TRAINING = "*/5 * * * *"
_SECONDS_PER_MODEL, _LONGEST_SECONDS = 0.5, 40


def cron_of(study: Study) -> str:
    """Returns the schedule of a study as it is written. A series cannot wait for the night, as training deletes it."""
    is_following = any(model.is_series for model in study.models) and "schedule" not in study.model_fields_set
    return _WHILE_TRAINING if is_following else study.schedule


class Pace:
    """A plan reads every model's results, so a sensor of a long series makes one less often than it ticks."""

    def __init__(self) -> None:
        self._last = -math.inf

    def is_too_soon(self, study: Study) -> bool:
        """Says whether to leave this tick's plan out. If not, the wait begins anew."""
        wait = min(_SECONDS_PER_MODEL * len(study.models), _LONGEST_SECONDS)
        if wait > SENSOR_SECONDS and monotonic() < self._last + wait:
            return True
        self._last = monotonic()
        return False
