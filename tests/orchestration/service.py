"""`glottoscope ui` as a running service."""

import json
import signal
import socket
from contextlib import contextmanager
from urllib.request import Request, urlopen

import psutil

from tests.studies import free_port, start, wait_until


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def graphql(url, query, **variables):
    body = json.dumps({"query": query, "variables": variables}).encode()
    with urlopen(Request(f"{url}/graphql", body, {"Content-Type": "application/json"})) as response:
        return json.load(response)["data"]


def unsynced(url):
    """Returns the assets that the web server does not call FRESH in every partition."""
    nodes = graphql(url, "{ assetNodes { assetKey { path } isPartitioned staleStatus } }")["assetNodes"]
    keys = [node["assetKey"] for node in nodes if node["isPartitioned"]]
    query = (
        "query($keys: [AssetKeyInput!]) { assetNodes(assetKeys: $keys) { assetKey { path } staleStatusByPartition } }"
    )
    return {
        node["assetKey"]["path"][0]
        for node in nodes + graphql(url, query, keys=keys)["assetNodes"]
        if set(node.get("staleStatusByPartition") or [node["staleStatus"]]) != {"FRESH"}
    }


def stop_schedule(url):
    query = "{ repositoriesOrError { ... on RepositoryConnection { nodes { schedules { scheduleState { id } } } } } }"
    [schedule] = graphql(url, query)["repositoriesOrError"]["nodes"][0]["schedules"]
    mutation = "mutation($id: String) { stopRunningSchedule(id: $id) { __typename } }"
    stopped = graphql(url, mutation, id=schedule["scheduleState"]["id"])
    assert stopped == {"stopRunningSchedule": {"__typename": "ScheduleStateResult"}}


def listening_hosts(process):
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    pids = {member.pid for member in family}
    return {own.laddr.ip for own in psutil.net_connections() if own.status == "LISTEN" and own.pid in pids}


@contextmanager
def running_ui(study, *options):
    """Yields the URL. On leaving, checks that Ctrl-C stops everything that the command started."""
    port = free_port()
    ui = start("ui", "study.yaml", "--port", port, *options, cwd=study)
    try:
        wait_until(lambda: is_listening(port) or ui.poll() is not None, what="the UI")
        assert ui.poll() is None, (study / "ui.log").read_text()
        assert listening_hosts(ui) == {"127.0.0.1"}
        yield f"http://127.0.0.1:{port}"
        family = psutil.Process(ui.pid).children(recursive=True)
        ui.send_signal(signal.SIGINT)
        assert ui.wait(60) == 0
        wait_until(lambda: all(not own.is_running() or own.status() == "zombie" for own in family), 10, "all to stop")
    finally:
        ui.kill()
