"""Load that notices every lost request."""

import contextlib
import http.client
import threading

from .wire import PATIENCE, eventually


class Traffic:
    """Callers that send writes without pause, and never send one again. Each keeps its connection if it can."""

    def __init__(self, address, callers=4, keep_alive=True):
        self.callers, self.failures, self._replies, self._sockets = callers, [], [], set()
        self._stop = threading.Event()
        self._threads = [threading.Thread(target=self._call, args=[address, keep_alive]) for _ in range(callers)]

    connections = property(lambda self: len(self._sockets))

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def wait_for_more(self):
        before = len(self._replies)
        eventually(lambda: len(self._replies) > before or self.failures)

    def _call(self, address, keep_alive):
        with contextlib.closing(http.client.HTTPConnection(*address, timeout=PATIENCE)) as connection:
            while not self._stop.wait(0.001):
                try:
                    connection.request("POST", "/", b"1", {} if keep_alive else {"Connection": "close"})
                    self._sockets.add(connection.sock)
                    got = connection.getresponse()
                    (self._replies if got.status == 200 else self.failures).append(got.read())
                except (OSError, http.client.HTTPException) as error:
                    self.failures.append(error)
                    connection.close()
