"""One sitting at the UI, in a real browser and under the real daemon."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import pytest
from playwright.sync_api import expect, sync_playwright

from glottoscope.planning.published import is_report_current
from glottoscope.workspace.layout import Workspace
from orchestration.commands import running_command
from orchestration.instance import open_instance
from orchestration.runs import IN_FLIGHT
from tests.answers.mock_server import MockServer
from tests.orchestration.service import running_ui, stop_schedule, unsynced
from tests.report.conftest import QUIET
from tests.studies import add_model, edit_study, published, query, wait_until, write_answers

# The rule keeps the browser on loopback. Playwright's own routing would switch its cache off.
FLAGS = [*QUIET, "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]


@pytest.fixture
def instance(study):
    with open_instance(Workspace.at(study / "results")) as instance:
        yield instance


def wait_for_report(study, instance, condition):
    workspace = Workspace.at(study / "results")
    wait_until(lambda: condition() and is_report_current(workspace), 600, "a new warehouse and report", interval=2)
    wait_until(lambda: not instance.get_runs(dg.RunsFilter(statuses=IN_FLIGHT)), what="the runs to end")
    assert query(workspace.root, "select * from analyses where status = 'not current'") == []
    assert instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE])) == []


@contextmanager
def browser_page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        context = browser.new_context(viewport={"width": 1600, "height": 1000}, reduced_motion="reduce")
        context.set_default_timeout(90_000)
        expect.set_options(timeout=90_000)
        yield context.new_page()
        browser.close()


def shows(page, address, *texts):
    page.goto(address)
    for text in texts:
        expect(page.get_by_text(text).first).to_be_visible()


def finding(instance, asset):
    found = instance.get_latest_asset_check_evaluation_record(dg.AssetCheckKey(dg.AssetKey(asset), "is_current"))
    return found and found.evaluation


def is_current(instance, asset):
    return (found := finding(instance, asset)) and found.passed


def look_away(page):
    """An open page keeps the browser and the web server busy."""
    page.goto("about:blank")


def mend_what_is_stale_and_open_the_report(study, instance, url, page):
    results = study / "results"
    shows(page, f"{url}/assets/switch_scores", "Row count", "Latest check results", "The model's name in the")
    shows(page, f"{url}/runs", instance.get_runs(limit=1)[0].run_id[:8])
    look_away(page)

    write_answers(study / "answers.csv", seed=1)
    sql = "select accuracy from fidelity_by_model where model = 'imported'"
    accuracy = query(results, sql)
    wait_until(lambda: is_current(instance, "generations") is False, what="the check to fail")
    assert "verdicts" in unsynced(url)
    shows(page, f"{url}/assets/generations?view=checks", "Out of date. imported: answers changed")
    shows(page, f"{url}/assets/generations", "Whether a token limit stopped it")

    page.goto(f"{url}/assets/generations?view=partitions&partition=imported")
    page.get_by_role("button", name="Materialize…").click()
    page.get_by_role("button", name="Launch 1 run").click()
    wait_until(lambda: len(instance.get_runs()) > 4, what="the run")
    look_away(page)
    wait_for_report(study, instance, lambda: query(results, sql) not in (accuracy, []))

    page.goto(f"{url}/assets/report")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="/report.html", exact=True).first.click()
    look_away(page)
    opened.value.locator("#fidelity-by-model").scroll_into_view_if_needed()
    expect(opened.value.locator("#fidelity-by-model")).to_have_attribute("data-state", "drawn")
    opened.value.close()


def let_the_schedule_measure_a_checkpoint_right_after_a_typo(study, instance, url, page):
    def scheduled():
        runs = instance.get_runs(dg.RunsFilter(tags={"dagster/schedule_name": "backfill_stale_models"}))
        return [(run.tags.get("dagster/partition"), run.status.value) for run in runs]

    sound = (study / "study.yaml").read_text()
    edit_study(study, lambda settings: settings.update(shedule="* * * * *"))
    wait_until(lambda: is_current(instance, "report") is False, what="the typo to show")
    (study / "study.yaml").write_text(sound)
    add_model(study, name="run", hub="out/checkpoint-*")
    edit_study(study, lambda settings: settings.update(schedule="* * * * *"))
    wait_until(lambda: "matches no folder" in finding(instance, "report").description, what="the series to show")

    shutil.copytree(study / "encoder", study / "out" / "checkpoint-5")
    wait_until(lambda: "run-5" in instance.get_dynamic_partitions("model"), 60, "the checkpoint's partition")
    wait_until(scheduled, what="the schedule", interval=1)
    stop_schedule(url)  # it would take the backfill's work
    shows(page, f"{url}/locations/orchestration.location/schedules/backfill_stale_models", "Every minute")
    look_away(page)
    wait_until(lambda: not instance.get_runs(dg.RunsFilter(statuses=IN_FLIGHT)), what="the run to end")
    assert scheduled() == [("run-5", "SUCCESS")]
    shutil.rmtree(study / "out" / "checkpoint-5")


def materialize_all(study, instance, url, page, server):
    edit_study(study, lambda settings: settings.update(limit={"words": 70}, models=settings["models"][1:]))
    add_model(study, name="served", endpoint={"url": server.url, "model": "mock"})
    wait_until(lambda: "served" in instance.get_dynamic_partitions("model"), what="the new partition")
    page.goto(f"{url}/asset-groups")
    page.get_by_role("button", name="Materialize all").click()
    page.get_by_role("dialog").get_by_role("button", name="All", exact=True).click()
    page.get_by_role("button", name="Launch backfill").click()
    wait_until(instance.get_backfills, what="the backfill")


def test_a_user_mends_what_is_stale_follows_a_training_run_and_materializes_all(study, instance, monkeypatch):
    results = study / "results"
    (study / "assets").mkdir()
    (study / "assets" / "__init__.py").write_text("raise SystemExit('the user has an assets package too')")
    (study / "orchestration.py").write_text("raise SystemExit('and a module named orchestration')")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(study), str(Path(__file__).parents[2])]))
    with MockServer() as server, running_ui(study) as url:
        with browser_page() as page:
            mend_what_is_stale_and_open_the_report(study, instance, url, page)
            # The sensor waits for a command, so that the backfill's build serves the checkpoint too.
            with running_command(Workspace.at(results)):
                let_the_schedule_measure_a_checkpoint_right_after_a_typo(study, instance, url, page)
                materialize_all(study, instance, url, page, server)
        wait_for_report(study, instance, lambda: published(results) == {"encoder", "imported", "run-5", "served"})
        wait_until(lambda: instance.get_backfills()[0].status.value != "REQUESTED", what="the backfill to end")
        assert instance.get_backfills()[0].status.value == "COMPLETED_SUCCESS"
        wait_until(lambda: is_current(instance, "report"), what="the check to pass")
        wait_until(lambda: not unsynced(url), 60, "all to be fresh", interval=2)
    assert query(results, "select distinct n_items from language_similarity where unit = 'word'") == [(70,)]
    assert len(instance.fetch_materializations(dg.AssetKey("report"), 10).records) == 3, "one build each time"
    records = instance.fetch_materializations(dg.AssetKey("generations"), 20).records
    counts = [record.asset_materialization.metadata.get("dagster/row_count") for record in records]
    assert {count.value for count in counts if count} == {288}
