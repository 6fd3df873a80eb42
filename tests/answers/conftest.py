import pytest

from glottoscope.generation.journal import Journal
from glottoscope.notes import Notes
from tests.answers.mock_server import MockServer


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path / "journals" / "model.jsonl", "model")


@pytest.fixture
def notes():
    return Notes()


@pytest.fixture
def server():
    with MockServer() as running:
        yield running
