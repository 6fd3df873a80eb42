"""The UI in a real browser, and the schedule under the real daemon."""

import re
import shutil

import dagster as dg
import pytest
from playwright.sync_api import expect, sync_playwright

from glottoscope.warehouse.report_file import is_report_current
from glottoscope.workspace.layout import Workspace
from orchestration.instance import IN_FLIGHT, open_instance
from tests.answers.mock_server import MockServer
from tests.orchestration.service import running_ui
from tests.studies import add_model, edit_study, published, query, wait_until, write_answers

FLAGS = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"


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


def test_a_partition_and_a_backfill_from_the_browser_end_in_a_report(study, instance):
    results = study / "results"
    (study / "assets").mkdir()
    (study / "assets" / "__init__.py").write_text("raise SystemExit('the user has an assets package too')")
    with MockServer() as server, running_ui(study) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split())
        page = browser.new_page(viewport={"width": 1600, "height": 1000})
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        page.set_default_timeout(90_000)
        expect.set_options(timeout=90_000)

        page.goto(f"{url}/assets/switch_scores")
        for text in ("Row count", "Latest check results", "The model's name in the study file."):
            expect(page.get_by_text(text).first).to_be_visible()
        page.goto(f"{url}/runs")
        expect(page.get_by_text(instance.get_runs(limit=1)[0].run_id[:8]).first).to_be_visible()

        write_answers(study / "answers.csv", seed=1)
        sql = "select accuracy from fidelity_by_model where model = 'imported'"
        accuracy = query(results, sql)
        page.goto(f"{url}/assets/generations?view=partitions&partition=imported")
        page.get_by_role("button", name="Materialize…").click()
        page.get_by_role("button", name="Launch 1 run").click()
        wait_for_report(study, instance, lambda: query(results, sql) not in (accuracy, []))

        add_model(study, name="served", endpoint={"url": server.url, "model": "mock"})
        edit_study(study, lambda settings: settings.update(limit={"words": 70}))
        wait_until(lambda: "served" in instance.get_dynamic_partitions("model"), what="the new partition")
        page.goto(f"{url}/asset-groups")
        page.get_by_role("button", name="Materialize all").click()
        page.get_by_role("dialog").get_by_role("button", name="All", exact=True).click()
        page.get_by_role("button", name="Launch backfill").click()
        wait_until(instance.get_backfills, what="the backfill")
        browser.close()
        wait_for_report(study, instance, lambda: published(results) == {"decoder", "encoder", "imported", "served"})
    assert query(results, "select distinct n_items from language_similarity where unit = 'word'") == [(70,)]


def test_the_schedule_picks_up_a_new_model(study, instance):
    edit_study(study, lambda settings: settings.update(schedule="* * * * *"))
    with running_ui(study):
        add_model(study, name="new", answers=["answers.csv"])
        wait_for_report(study, instance, lambda: "new" in published(study / "results"))
    runs = instance.get_runs(dg.RunsFilter(tags={"dagster/schedule_name": "backfill_stale_models"}))
    assert [run.tags["dagster/partition"] for run in runs if "dagster/partition" in run.tags] == ["new"]
