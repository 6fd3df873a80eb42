import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from glottoscope.models.checkpoint import Checkpoint

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module", autouse=True)
def frozen_heap():
    """Each step that loads a model ends with a collection, which would walk all that earlier files have imported."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def corpora():
    """The real corpora, which cannot be part of the repository."""
    folder = os.environ.get("GLOTTOSCOPE_TEST_CORPORA")
    if not folder:
        pytest.skip("set GLOTTOSCOPE_TEST_CORPORA to a folder with the real corpora")
    return Path(folder).absolute()


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """family name -> Checkpoint of a tiny random model, saved on first use."""
    from tests.models.tiny import save_tiny_model

    folder = tmp_path_factory.mktemp("tiny")
    return lambda family: save_tiny_model(family, folder / family)


@pytest.fixture(scope="session")
def mixed_workspace(tmp_path_factory):
    """A finished run of `tests.studies.write_mixed_study`, shared by all test processes. Do not change it."""
    from tests.studies import built_once, write_mixed_study

    return built_once(tmp_path_factory, "mixed", write_mixed_study) / "results"


@pytest.fixture
def study(mixed_workspace, tmp_path):
    """A copy of that study's folder to change, under a name that SQL, globs and shells could misread."""
    return shutil.copytree(mixed_workspace.parent, tmp_path / "it's a [copy] model=x")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks the tests that `make check` leaves out, where their fixtures or parameters show it.

    The files with whole runs go first, so that no long one is left to run alone at the end.
    """
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        if {"corpora", "real"} & set(item.fixturenames) or any(isinstance(value, Checkpoint) for value in parameters):
            item.add_marker("downloads")
        if {"mixed_workspace", "browser", "served"} & set(item.fixturenames):
            item.add_marker("whole_run")
    long = {item.path for item in items if item.get_closest_marker("whole_run")}
    items.sort(key=lambda item: item.path not in long)
