"""Computing one partition. Back ends are imported where they are used: most runs need few of them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from glottoscope.answers.identifiers import GLOTLID, Identifier, load_identifier
from glottoscope.answers.journal import Journal
from glottoscope.corpora.answers import read_answers
from glottoscope.errors import GlottoscopeError
from glottoscope.models.source import ModelSource
from glottoscope.notes import Notes
from glottoscope.study import Model, Runnable
from glottoscope.workspace.digests import digest
from glottoscope.workspace.project import Project
from glottoscope.workspace.steps import STEPS, Step
from glottoscope.workspace.store import Stamp, read_parquet, write_parquet

if TYPE_CHECKING:
    from glottoscope.models.loading import Head, LoadedModel
    from glottoscope.surface.distances import Encode


@dataclass(frozen=True)
class Task:
    project: Project
    step: Step
    model: Model
    scratch: Path
    notes: Notes
    held: ExitStack  # released when the partition is written

    def upstream(self, asset: str) -> Path:
        return self.project.workspace.partition(asset, self.model.name)

    def journal(self, of: Runnable) -> Journal:
        path = self.project.workspace.journal(self.step.name, self.model.name)
        return Journal(path, digest(self.project.identity(of)))

    def claim(self, of: Runnable, with_weights: bool = True) -> ModelSource:
        """Waits for a device."""
        from glottoscope.models.devices import claim_devices

        pin = self.project.pin(of)
        size = pin.facts.n_parameters * (4 if pin.source.dtype == "float32" else 2) if with_weights else 0
        gpus = self.held.enter_context(claim_devices(self.project.workspace.root / "locks", size))
        return replace(pin.source, gpus=gpus)

    def load(self, head: "Head" = "base", eager: bool = False) -> "LoadedModel":
        from glottoscope.models.loading import load_model

        model = load_model(self.claim(self.model), head, eager)
        self.notes.details |= model.describe()
        return model

    def encoder(self) -> "Encode":
        """Tokenises as the model passes do, without loading any weights."""
        from glottoscope.models.loading import load_config, load_tokenizer
        from glottoscope.models.tokens import encode, start_ids

        source = self.project.pin(self.model).source
        tokenizer = load_tokenizer(source)
        return partial(encode, tokenizer, start=start_ids(load_config(source), tokenizer))


def materialize(project: Project, step: Step, model: Model) -> Stamp:
    """Makes the partition unless it is current, after any upstream partition that is not."""
    for name in step.upstream:
        materialize(project, STEPS[name], model)
    with project.workspace.working_on(f"{step.name}-{model.name}") as scratch, ExitStack() as held:
        if stamp := project.stamp(step, model):
            return stamp
        notes = Notes(details={"made_from": project.upstream_files(step, model)} if step.upstream else {})
        tables = _PASSES[step.name](Task(project, step, model, scratch, notes, held))
        target = project.workspace.partition(step.name, model.name)
        return write_parquet(target, scratch, step.schema, tables, project.inputs(step, model), notes)


def check_study(project: Project) -> None:
    """Raises what can be known to be wrong with the identifier or the judge before any model is loaded."""
    judge = project.study.judge
    if judge and judge.hub and project.pin(judge).facts.kind != "decoder":
        raise GlottoscopeError(f"{project.study.path}: the judge {judge.hub} cannot answer yes or no. Use a decoder.")
    if project.identifier_file:
        load_identifier(project.identifier_file.name, project.identifier_file)


def check_inputs(project: Project, model: Model) -> None:
    """The same for one model."""
    for source in project.answer_sources(model):
        source.fetch()
    stale, judge = project.stale_steps(model), project.study.judge
    if "generations" in stale and model.answers:
        project.inputs(STEPS["generations"], model)
        imported_answers(project, model, Notes())
    for step, endpoint in (("generations", model.endpoint), ("verdicts", judge and judge.endpoint)):
        if step in stale and endpoint:
            from glottoscope.answers.endpoint import require_key

            require_key(endpoint)


def imported_answers(project: Project, model: Model, notes: Notes) -> pa.Table:
    paths = [path for source in project.answer_sources(model) for path in source.paths]
    study = project.study
    return read_answers(paths, project.rows("questions"), study.languages, study.limit.questions, notes)


def study_identifier(project: Project) -> Identifier:
    name, path = project.study.identifier, project.identifier_file
    if name in GLOTLID:
        from huggingface_hub import errors, hf_hub_download

        try:
            return load_identifier(name, Path(hf_hub_download(*GLOTLID[name])))
        except (OSError, errors.EntryNotFoundError):
            raise GlottoscopeError(
                f"Could not download {name} ({'/'.join(GLOTLID[name])}) from the Hugging Face hub. "
                "Check the network, or set `identifier` to the path of a copy."
            ) from None
    return load_identifier(path.name if path else name, path)


def _embeddings(task: Task) -> Iterator[pa.Table]:
    from glottoscope.representations.embeddings import embed

    model = task.load()
    for unit, key in (("word", "words"), ("sentence", "sentences")):
        if key in task.project.corpora:
            yield from embed(model, unit, task.project.rows(key), task.notes)


def _pair_similarities(task: Task) -> Iterator[pa.Table]:
    import torch

    from glottoscope.models.loading import best_device
    from glottoscope.representations.similarity import pair_similarities

    gpus = task.claim(task.model, with_weights=False).gpus
    device = torch.device("cuda", gpus[0]) if gpus else torch.device(best_device())
    task.notes.details |= {"device": device.type, "dtype": "float32"}
    yield from pair_similarities(task.upstream("embeddings"), device)


def _probe_results(task: Task) -> Iterator[pa.Table]:
    from glottoscope.probes.transfer import probe_transfer

    yield probe_transfer(task.load(), task.project.rows("pos"), task.scratch, task.notes)


def _induced_trees(task: Task) -> Iterator[pa.Table]:
    from glottoscope.trees.induction import induce_trees

    yield from induce_trees(task.load(eager=True), task.project.rows("treebanks"), task.notes)


def _tree_comparisons(task: Task) -> Iterator[pa.Table]:
    from glottoscope.trees.comparison import compare_trees

    yield compare_trees(task.upstream("induced_trees"), task.project.rows("treebanks"), task.notes)


def _generations(task: Task) -> Iterator[pa.Table]:
    from glottoscope.answers.generation import generate

    model, study = task.model, task.project.study
    generator: Any
    if model.answers:
        yield imported_answers(task.project, model, task.notes)
        return
    if model.endpoint:
        from glottoscope.answers.endpoint import EndpointGenerator

        generator = EndpointGenerator(model.endpoint, study.max_new_tokens, study.max_reasoning_tokens)
    else:
        from glottoscope.answers.local import LocalGenerator

        generator = LocalGenerator(task.claim(model), study.max_new_tokens, study.max_reasoning_tokens)
    yield generate(generator, task.project.rows("questions"), task.journal(model), task.notes)


def _response_languages(task: Task) -> Iterator[pa.Table]:
    from glottoscope.answers.identification import identify

    generations, questions = read_parquet(task.upstream("generations")), task.project.rows("questions")
    yield identify(generations, questions, lambda: study_identifier(task.project), task.notes)


def _verdicts(task: Task) -> Iterator[pa.Table]:
    from glottoscope.answers.judges import EndpointJudge, LocalJudge
    from glottoscope.answers.verdicts import judge_answers

    settings = task.project.study.judge
    judge, floor, journal = None, 0.0, Journal(task.scratch / "unused", "")
    if settings:
        judge = EndpointJudge(settings.endpoint) if settings.endpoint else LocalJudge(task.claim(settings))
        floor, journal = settings.min_exam_score, task.journal(settings)
        task.notes.details["judge"] = settings.endpoint.model if settings.endpoint else settings.hub
    generations, readings = (read_parquet(task.upstream(name)) for name in ("generations", "response_languages"))
    yield judge_answers(generations, readings, task.project.rows("questions"), judge, floor, journal, task.notes)


def _fact_rankings(task: Task) -> Iterator[pa.Table]:
    from glottoscope.facts.ranking import rank_facts

    is_masked = task.project.kind(task.model) == "masked"
    yield from rank_facts(
        task.load("masked" if is_masked else "causal"), task.project.rows("facts"), is_masked, task.notes
    )


def _similarity_controls(task: Task) -> Iterator[pa.Table]:
    from glottoscope.surface.texts import similarity_controls

    encode = task.encoder()
    for unit, key in (("word", "words"), ("sentence", "sentences")):
        yield from similarity_controls(unit, task.project.rows(key), task.upstream("embeddings"), encode)


def _probe_controls(task: Task) -> Iterator[pa.Table]:
    from glottoscope.surface.texts import probe_controls

    yield from probe_controls(task.project.rows("pos"), task.encoder(), task.notes)


def _tree_controls(task: Task) -> Iterator[pa.Table]:
    from glottoscope.surface.texts import tree_controls

    yield from tree_controls(task.project.rows("treebanks"), task.upstream("induced_trees"), task.encoder())


def _fact_controls(task: Task) -> Iterator[pa.Table]:
    from glottoscope.surface.texts import fact_controls

    yield from fact_controls(task.project.rows("facts"), task.upstream("fact_rankings"), task.encoder())


_PASSES: dict[str, Callable[[Task], Iterator[pa.Table]]] = {
    "embeddings": _embeddings,
    "pair_similarities": _pair_similarities,
    "probe_results": _probe_results,
    "induced_trees": _induced_trees,
    "tree_comparisons": _tree_comparisons,
    "generations": _generations,
    "response_languages": _response_languages,
    "verdicts": _verdicts,
    "fact_rankings": _fact_rankings,
    "similarity_controls": _similarity_controls,
    "probe_controls": _probe_controls,
    "tree_controls": _tree_controls,
    "fact_controls": _fact_controls,
}
