"""A network that loses datagrams, outside the program under test."""

import random
import selectors
import socket
import threading

LOOPBACK = "127.0.0.1"


def bound_socket(kind: socket.SocketKind) -> socket.socket:
    sock = socket.socket(type=kind)
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, kind == socket.SOCK_STREAM)
    sock.bind((LOOPBACK, 0))
    return sock


class Relay:
    """Has a port in front of each member's, and passes on all but a share of what arrives there."""

    def __init__(self, loss: float) -> None:
        self.passed = self.lost = 0
        self._loss, self._random = loss, random.Random(1)
        self._selector = selectors.DefaultSelector()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work)
        self._thread.start()

    def add(self, port: int) -> int:
        """Returns the port that leads to this one."""
        front = bound_socket(socket.SOCK_DGRAM)
        self._selector.register(front, selectors.EVENT_READ, (front, port))
        return int(front.getsockname()[1])

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        for key in self._selector.get_map().values():
            key.data[0].close()
        self._selector.close()

    def _work(self) -> None:
        while not self._closing.is_set():
            for key, _ in self._selector.select(0.1):
                front, port = key.data
                datagram = front.recv(2048)
                if self._random.random() < self._loss:
                    self.lost += 1
                else:
                    self.passed += 1
                    front.sendto(datagram, (LOOPBACK, port))
