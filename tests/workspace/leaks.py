"""Servers whose addresses are secret, and a search for secrets in all that a user shares."""

import base64
import re
import zlib
from contextlib import suppress

import duckdb
import pyarrow.parquet as pq

from tests.answers.mock_server import MockServer

TOKEN = "tenant-9f8e7d6c5b4a"
KEY = "not-a-real-key-0123456789"


class TokenServer(MockServer):
    """A mock server with a token in its path, as gateways have."""

    def __init__(self, respond):
        super().__init__(respond)
        self.url = self.url.replace("/v1", f"/{TOKEN}/v1")

        class Handler(self.RequestHandlerClass):
            def do_POST(self):
                self.path = self.path.removeprefix(f"/{TOKEN}")
                super().do_POST()

        self.RequestHandlerClass = Handler


def leaks(paths, *servers):
    """Returns the files that hold the key, the token, the host or a port, in their names or their unpacked bytes."""
    # A port's digits also occur inside longer numbers and digests, and as a count.
    ports = [rf"[:-]{server.server_port}(?![\da-f])" for server in servers]
    secret = re.compile("|".join([KEY, TOKEN, r"127[.-]0[.-]0[.-]1", *ports]).encode())
    return sorted(str(path) for path in paths if any(map(secret.search, _unpacked(path))))


def _unpacked(path):
    yield path.name.encode()
    yield (content := path.read_bytes())
    if path.suffix == ".parquet":
        with pq.ParquetFile(path) as file:
            yield repr(file.read().to_pydict()).encode()
    elif path.suffix == ".duckdb":
        with duckdb.connect(path, read_only=True) as connection:
            for schema, name in connection.sql("select schema_name, table_name from duckdb_tables()").fetchall():
                yield repr(connection.sql(f'from "{schema}"."{name}"').fetchall()).encode()
    else:
        packed = [base64.b64decode(own[: len(own) // 4 * 4]) for own in re.findall(rb"[A-Za-z0-9+/]{40,}", content)]
        for stream in [*packed, *re.findall(rb"stream\r?\n(.*?)endstream", content, re.S)]:
            yield stream
            for header in (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS):
                with suppress(zlib.error):
                    yield zlib.decompressobj(header).decompress(stream)
