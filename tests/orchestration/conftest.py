import pytest

from glottoscope.planning.opening import open_project
from orchestration.instance import open_instance
from tests.orchestration.in_process import Dagster


@pytest.fixture
def dagster(study):
    with open_instance(open_project(study / "study.yaml", study / "results").workspace) as instance:
        yield Dagster(study, instance)
