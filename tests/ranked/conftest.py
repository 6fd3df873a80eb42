import pytest


@pytest.fixture
def catalogued(corpora, monkeypatch):
    """The real corpora, where the catalogue's names find them."""
    monkeypatch.setenv("GLOTTOSCOPE_DATA", str(corpora))
    return corpora
