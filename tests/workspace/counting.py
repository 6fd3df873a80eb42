"""Studies run in this process, with their forward passes and loads counted from outside the product."""

from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd
import torch
import transformers

from glottoscope.planning.opening import open_project
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project
from glottoscope.steps.making import make_partition
from glottoscope.workspace.store import read_parquet

GROWING = ("embeddings", "induced_trees", "fact_rankings")


def project_in(folder, for_writing=True):
    return open_project(folder / "study.yaml", folder / "results", for_writing)


def partitions_in(folder, for_writing=True):
    """Those of the study's first model."""
    project = project_in(folder, for_writing)
    return project.partitions(project.study.models[0])


def make(folder, only=None, forced=(), models=None):
    """All that is stale, short of the warehouse. Returns the steps that were made, as (model, step)."""
    opened = project_in(folder)
    project, made = Project(opened.study, opened.workspace, forced), []
    plan = Plan(project)
    assert not plan.errors
    for name in models or plan.work:
        for step in (step for step in plan.work[name] if only is None or step.name in only):
            make_partition(project.partitions(project.study.model(name)), step, name in forced)
            made.append((name, step.name))
    return made


def rows(folder, asset, model="m"):
    table = read_parquet(folder / "results" / "parquet" / asset / f"model={model}" / "data.parquet").to_pandas()
    keys = [name for name in table if pd.api.types.is_string_dtype(table[name]) or name == "layer"]
    return table.sort_values(keys, ignore_index=True)


@dataclass
class Count:
    loads: int = 0
    passes: int = 0
    texts: int = 0


class Killed(BaseException):
    pass


@contextmanager
def counting(kill_at_pass=None):
    count, load = Count(), transformers.PreTrainedModel.from_pretrained.__func__

    def on_forward(module, inputs):
        if isinstance(module, torch.nn.Embedding) and module.num_embeddings == 264:  # the tiny models' vocabulary
            if count.passes == kill_at_pass:
                raise Killed
            count.passes, count.texts = count.passes + 1, count.texts + len(inputs[0])

    def on_load(cls, *arguments, **options):
        count.loads += 1
        return load(cls, *arguments, **options)

    transformers.PreTrainedModel.from_pretrained = classmethod(on_load)
    try:
        with torch.nn.modules.module.register_module_forward_pre_hook(on_forward):
            yield count
    finally:
        transformers.PreTrainedModel.from_pretrained = classmethod(load)
