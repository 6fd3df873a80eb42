"""The study file: which models, which data, which settings."""

from glottoscope.study.models import Endpoint, Model, Runnable
from glottoscope.study.reading import PRESETS, load_study
from glottoscope.study.study import Study

__all__ = ["PRESETS", "Endpoint", "Model", "Runnable", "Study", "load_study"]
