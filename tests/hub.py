"""A stand-in for the Hugging Face hub, on loopback."""

import json
import re
import threading
from contextlib import contextmanager
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "1" * 40
_ADDRESS = re.compile(
    r"/(?P<api>api/)?(models/|datasets/)?(?P<repo>[^/]+/[^/?]+)(/(?P<kind>\w+)/[^/?]+/?(?P<name>[^?]*))?"
)


@contextmanager
def serve_hub(folder):
    """Serves each folder OWNER/NAME as a model and as a data set. Yields the URL, and the downloaded files."""
    downloaded = []

    def answer(path):
        """Returns the body, or the name of the hub's error."""
        parts = _ADDRESS.match(path)
        if not parts or not (repo := folder / parts["repo"]).is_dir():
            return "RepoNotFound"
        if parts["name"]:
            return (repo / parts["name"]).read_bytes() if (repo / parts["name"]).is_file() else "EntryNotFound"
        files = [{"type": "file", "path": own.name, "size": own.stat().st_size, "oid": "0"} for own in repo.iterdir()]
        about = {"id": parts["repo"], "sha": COMMIT, "siblings": [{"rfilename": own["path"]} for own in files]}
        return json.dumps(files if parts["kind"] == "tree" else about).encode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            found = answer(self.path)
            error, body = (found, b"") if isinstance(found, str) else ("", found)
            self.send_response(404 if error else 200)
            headers = {"X-Error-Code": error, "X-Repo-Commit": COMMIT, "ETag": sha1(body).hexdigest()}
            for key, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(key, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)
                if "/resolve/" in self.path and not error:
                    downloaded.append(self.path[1:].replace(f"/resolve/{COMMIT}", "").replace("/resolve/main", ""))

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", downloaded
        finally:
            server.shutdown()
