"""The UI in a real browser, and the schedule under the real daemon."""

import re
import shutil
from contextlib import contextmanager

import dagster as dg
import pytest
from playwright.sync_api import expect, sync_playwright

from glottoscope.planning.published import is_report_current
from glottoscope.workspace.layout import Workspace
from orchestration.instance import open_instance
from orchestration.runs import IN_FLIGHT
from tests.answers.mock_server import MockServer
from tests.orchestration.service import running_ui, unsynced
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


@contextmanager
def browser_page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split())
        context = browser.new_context(viewport={"width": 1600, "height": 1000})
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        context.set_default_timeout(90_000)
        expect.set_options(timeout=90_000)
        yield context.new_page()
        browser.close()


def shows(page, address, *texts):
    page.goto(address)
    for text in texts:
        expect(page.get_by_text(text).first).to_be_visible()


def is_current(instance, asset):
    found = instance.get_latest_asset_check_evaluation_record(dg.AssetCheckKey(dg.AssetKey(asset), "is_current"))
    return found and found.evaluation and found.evaluation.passed


def test_a_new_user_sees_what_is_stale_mends_it_and_opens_the_report(study, instance):
    results = study / "results"
    (study / "assets").mkdir()
    (study / "assets" / "__init__.py").write_text("raise SystemExit('the user has an assets package too')")
    with MockServer() as server, running_ui(study) as url:
        with browser_page() as page:
            shows(page, f"{url}/assets/switch_scores", "Row count", "Latest check results", "The model's name in the")
            shows(page, f"{url}/runs", instance.get_runs(limit=1)[0].run_id[:8])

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
            wait_for_report(study, instance, lambda: query(results, sql) not in (accuracy, []))

            page.goto(f"{url}/assets/report")
            with page.expect_popup() as opened:
                page.get_by_role("link", name="/report.html", exact=True).first.click()
            opened.value.locator("#fidelity-by-model").scroll_into_view_if_needed()
            expect(opened.value.locator("#fidelity-by-model")).to_have_attribute("data-state", "drawn")

            edit_study(study, lambda settings: settings.update(limit={"words": 70}, models=settings["models"][1:]))
            add_model(study, name="served", endpoint={"url": server.url, "model": "mock"})
            wait_until(lambda: "served" in instance.get_dynamic_partitions("model"), what="the new partition")
            page.goto(f"{url}/asset-groups")
            page.get_by_role("button", name="Materialize all").click()
            page.get_by_role("dialog").get_by_role("button", name="All", exact=True).click()
            page.get_by_role("button", name="Launch backfill").click()
            wait_until(instance.get_backfills, what="the backfill")
        wait_for_report(study, instance, lambda: published(results) == {"encoder", "imported", "served"})
        wait_until(lambda: instance.get_backfills()[0].status.value != "REQUESTED", what="the backfill to end")
        assert instance.get_backfills()[0].status.value == "COMPLETED_SUCCESS"
        wait_until(lambda: is_current(instance, "report"), what="the check to pass")
        wait_until(lambda: not unsynced(url), 60, "all to be fresh", interval=2)
    assert query(results, "select distinct n_items from language_similarity where unit = 'word'") == [(70,)]
    assert len(instance.fetch_materializations(dg.AssetKey("report"), 10).records) == 3, "one build each time"
    records = instance.fetch_materializations(dg.AssetKey("generations"), 20).records
    counts = [record.asset_materialization.metadata.get("dagster/row_count") for record in records]
    assert {count.value for count in counts if count} == {288}


def test_the_schedule_follows_the_study_even_right_after_a_typo(study, instance):
    with running_ui(study) as url:
        sound = (study / "study.yaml").read_text()
        edit_study(study, lambda settings: settings.update(shedule="* * * * *"))
        wait_until(lambda: is_current(instance, "report") is False, what="the typo to show")
        (study / "study.yaml").write_text(sound)
        add_model(study, name="new", answers=["answers.csv"])
        edit_study(study, lambda settings: settings.update(schedule="* * * * *"))
        wait_for_report(study, instance, lambda: "new" in published(study / "results"))
        with browser_page() as page:
            shows(page, f"{url}/locations/orchestration.location/schedules/backfill_stale_models", "Every minute")
    runs = instance.get_runs(dg.RunsFilter(tags={"dagster/schedule_name": "backfill_stale_models"}))
    assert [run.tags["dagster/partition"] for run in runs if "dagster/partition" in run.tags] == ["new"]
