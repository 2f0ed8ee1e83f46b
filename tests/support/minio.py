"""A real MinIO server on loopback."""

import contextlib
import http.client
import os
import subprocess
import uuid

from unabridged.activities.guard import Guard
from unabridged.store.bucket import Bucket
from unabridged.tests.support.waiting import until
from unabridged.worker.local.server import free_ports


class Minio:
    def __init__(self, folder):
        self._folder = folder
        self.port, self._console = free_ports(None, None)
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "unabridged",
            "AWS_SECRET_ACCESS_KEY": "not-a-real-secret",
        }

    @classmethod
    @contextlib.contextmanager
    def running(cls, folder):
        server = cls(folder)
        server.start()
        try:
            yield server
        finally:
            server.kill()

    def start(self):
        settings = {
            "MINIO_ROOT_USER": self.environment["AWS_ACCESS_KEY_ID"],
            "MINIO_ROOT_PASSWORD": self.environment["AWS_SECRET_ACCESS_KEY"],
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
            "MINIO_PROMETHEUS_AUTH_TYPE": "public",
        }
        addresses = ["--address", f"127.0.0.1:{self.port}", "--console-address", f"127.0.0.1:{self._console}"]
        self.process = subprocess.Popen(
            ["minio", "server", "--quiet", "--certs-dir", self._folder / "certs", *addresses, self._folder / "data"],
            env=os.environ | settings,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        self._guard = Guard(self.process.pid)
        until(lambda: self.get("/minio/health/cluster") is not None, "MinIO")

    def kill(self):
        if self.process.poll() is None:
            self._guard.close()
            self.process.wait()

    def get(self, path):
        with (
            contextlib.suppress(OSError),
            contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as link,
        ):
            link.request("GET", path)
            response = link.getresponse()
            return response.read().decode() if response.status == 200 else None
        return None

    def requests(self):
        """How many calls MinIO has served, by the name of the call."""
        lines = (self.get("/minio/metrics/v3/api/requests") or "").splitlines()
        counted = [line for line in lines if line.startswith("minio_api_requests_total{")]
        return {line.split('name="')[1].split('"')[0]: int(float(line.split()[-1])) for line in counted}

    def new_bucket(self):
        """`environment` must be in this process's own."""
        name = f"bucket-{uuid.uuid4().hex[:8]}"
        Bucket(name).make()
        return name
