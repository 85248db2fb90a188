"""Real servers on the loopback address: Dask, S3 and the web."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import boto3
from distributed import Client
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import WSGIRequestHandler, make_server

SECRET = "a-secret-that-nobody-may-see"


@contextmanager
def _dask(folder, env, *arguments):
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    command = [Path(sys.executable).with_name("dask"), *arguments, *local]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
    with subprocess.Popen(
        command, env=os.environ | {"TMPDIR": str(folder)} | env, **quiet
    ) as process:
        try:
            yield process
        finally:
            process.kill()


class Cluster(ExitStack):
    """A scheduler, and workers that stand in another folder than the command does."""

    def __init__(self, folder, threads, env=()):
        super().__init__()
        self._folder, self._env, file = folder, dict(env), str(folder / "scheduler.json")
        self.enter_context(_dask(folder, {}, "scheduler", "--port", "0", "--scheduler-file", file))
        self.client = self.enter_context(
            Client(scheduler_file=file, timeout=60, set_as_default=False)
        )
        self.option = "--scheduler", self.client.scheduler.address
        for number in threads:
            self.add_worker(number)
        self.client.wait_for_workers(len(threads), timeout=60)

    def add_worker(self, threads=1):
        arguments = "worker", self.option[1], "--nthreads", str(threads), "--no-nanny"
        self.enter_context(_dask(self._folder, self._env, *arguments))


@contextmanager
def _serving(server):
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


class _Silent(WSGIRequestHandler):
    def log(self, *_):
        pass


class Store(ExitStack):
    """moto's S3. `trouble` sees each request, and may answer "refuse" or "drop"."""

    def __init__(self):
        super().__init__()
        self._moto = DomainDispatcherApplication(create_backend_app)
        self.trouble, self.requests = None, []
        server = make_server("127.0.0.1", 0, self._answer, threaded=True, request_handler=_Silent)
        address = self.enter_context(_serving(server))
        self.env = {
            "AWS_ENDPOINT_URL": address,
            "AWS_ACCESS_KEY_ID": "someone",
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.s3 = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=address,
            aws_access_key_id="someone",
            aws_secret_access_key=SECRET,
        )

    def _answer(self, request, start):
        method, path = request["REQUEST_METHOD"], request["PATH_INFO"]
        self.requests.append((method, path, request.get("HTTP_RANGE")))
        trouble = self.trouble and self.trouble(method, path, request)
        if trouble == "refuse":
            request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
            start("403 Forbidden", [("Content-Type", "application/xml")])
            denial = b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"
            return [] if method == "HEAD" else [denial]  # a client would take it for another reply
        body = b"".join(self._moto(request, start))
        return [body[: len(body) // 2] if trouble == "drop" else body]

    def contents(self, bucket, prefix=""):
        keys = self.s3.list_objects_v2(Bucket=bucket, Prefix=prefix).get("Contents", [])
        return {
            key["Key"]: self.s3.get_object(Bucket=bucket, Key=key["Key"])["Body"].read()
            for key in keys
        }


class _Pages(SimpleHTTPRequestHandler):
    """It gives no parts of files, and fails on those named cut, private or busy."""

    def log_message(self, *_):
        pass

    def send_head(self):
        if "busy" in self.path:
            self.send_response(503)
            self.send_header("Retry-After", "0")
            return self.end_headers()
        return self.send_error(403) if "private" in self.path else super().send_head()

    def copyfile(self, source, target):
        data = source.read()
        target.write(data[: data.find(b"\n", len(data) // 2) + 1] if "cut" in self.path else data)

    def do_PUT(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        Path(self.translate_path(self.path)).write_bytes(content)
        self.send_response(200)
        self.end_headers()


class _Server(ThreadingHTTPServer):
    def handle_error(self, *_):
        pass


def web_server(folder):
    return _serving(_Server(("127.0.0.1", 0), partial(_Pages, directory=os.path.abspath(folder))))
