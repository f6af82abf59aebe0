"""Servers on loopback: a real MinIO, and stand-ins for AWS's role endpoints."""

import atexit
import os
import socket
import subprocess
import threading
import time
import unittest
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from fleet import scratch_folder
from harness import PATIENCE

TOOLBOX = Path(__file__).parents[1] / "tools" / "toolbox"
NO_MICROMAMBA = 3
KEY, SECRET = "quince-key", "quince/secret+value"
BUCKET = "indexes"


def is_ready(address: str) -> bool:
    try:
        build_opener(ProxyHandler({})).open(f"{address}/minio/health/cluster", timeout=PATIENCE).close()
    except OSError:
        return False
    return True


@cache
def minio() -> str:
    """Its address. It has the one bucket."""
    found = subprocess.run([TOOLBOX, "home", "minio"], stdout=subprocess.PIPE, text=True, check=False)
    if found.returncode == NO_MICROMAMBA and os.environ.get("CI") != "true":
        raise unittest.SkipTest("MinIO needs micromamba")
    found.check_returncode()
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        data = scratch_folder()
        (data / BUCKET).mkdir()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        settings = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET, "MINIO_BROWSER": "off"}
        settings |= {"MINIO_UPDATE": "off", "MINIO_CI_CD": "on", "HOME": str(scratch_folder())}
        command = [f"{found.stdout.strip()}/bin/minio", "server", "--quiet", "--address", address, data]
        server = subprocess.Popen(command, env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        atexit.register(server.wait)
        atexit.register(server.kill)
        # If it ends, something else took the port first.
        while server.poll() is None and time.monotonic() < deadline:
            if is_ready(f"http://{address}"):
                return f"http://{address}"
            time.sleep(0.05)
    raise TimeoutError("MinIO did not start")


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: str


def serve(case: unittest.TestCase, answer: Callable[[Request], tuple[int, str]]) -> str:
    """Gives the address of a server that lasts as long as the case."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
            status, text = answer(Request(self.command, self.path, self.headers, body))
            self.send_response(status)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        do_GET = do_PUT = do_POST = respond

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    case.addCleanup(server.server_close)
    case.addCleanup(server.shutdown)
    return f"http://127.0.0.1:{server.server_port}"
