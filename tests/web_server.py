"""Serves a folder on the loopback interface."""

from contextlib import contextmanager
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread


@contextmanager
def serving(folder):
    """The server has its `address`, and the paths that it was `asked` for."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=folder)

        def log_request(self, *_):
            server.asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.address, server.asked = f"http://127.0.0.1:{server.server_port}/", []
        thread = Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
