"""A web server on loopback that answers as it is told, and remembers what it was asked."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers, self.asked, self.posted = {}, [], []

    def serve(self, path, body=b"", status=200, **headers):
        """A header given as None is left out. Returns the path's URL."""
        named = {name.replace("_", "-"): value for name, value in {"Content_Length": len(body), **headers}.items()}
        self.answers[path] = status, named, body
        return f"http://127.0.0.1:{self.server_port}{path}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers))
        status, headers, body = self.server.answers[self.path]
        self.send_response(status)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(b"" if self.command == "HEAD" else body)

    do_HEAD = do_GET

    def do_POST(self):
        self.server.posted.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0))))
        self.do_GET()

    do_PUT = do_POST

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def site():
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
