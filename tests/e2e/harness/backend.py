"""Dependencies for the sidecar to call: one that the test plays by hand, and one that answers by itself."""

import contextlib
import itertools
import select
import socket
import threading
import time

from .wire import PATIENCE, Address, Peer, bound_socket, reply


class Listener:
    def __init__(self, host="127.0.0.1", port=0):
        self.socket, self.connections = bound_socket(host, port), []
        self.socket.listen(512)
        self.address = Address(host, self.socket.getsockname()[1])

    def called_within(self, seconds):
        """Whether a new connection arrives in that time."""
        return bool(select.select([self.socket], [], [], seconds)[0])

    def accept(self):
        assert self.called_within(PATIENCE), "the sidecar did not connect"
        return self._take()

    def take_request(self):
        """Accepts a connection, reads one whole request from it, and returns the connection."""
        peer = self.accept()
        peer.read_request()
        return peer

    def close(self):
        self.socket.close()
        for peer in self.connections:
            peer.close()

    def _take(self):
        self.connections.append(Peer(self.socket.accept()[0]))
        return self.connections[-1]


class Backend(Listener):
    """Sends `handler(request)` for each request, or closes the connection if that is None."""

    def __init__(self, handler, host="127.0.0.1", port=0):
        super().__init__(host, port)
        self.handler, self.requests = handler, []
        self._acceptor = threading.Thread(target=self._accept_all, daemon=True)
        self._acceptor.start()

    def close(self):
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        super().close()

    def _accept_all(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._take()], daemon=True).start()

    def _serve(self, peer):
        with contextlib.suppress(OSError), contextlib.closing(peer):
            while True:
                self.requests.append(request := peer.read_request())
                if (data := self.handler(request)) is None:
                    return
                peer.send(data)


def answer(status=200, body=b"ok", fields=None, delay=0):
    def handler(_):
        time.sleep(delay)
        return reply(status, body, fields)

    return handler


def echo(request):
    return reply(body=request.body)


def in_turn(*replies):
    """Gives these replies in order, and then the last one for ever."""
    script = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda _: next(script)
