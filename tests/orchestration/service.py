"""`glottoscope ui` as a running service."""

import signal
import socket
from contextlib import contextmanager

import psutil

from tests.studies import free_port, start, wait_until


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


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
