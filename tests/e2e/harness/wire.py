"""HTTP/1 on a plain socket, for tests that decide each byte and when it is sent."""

import collections
import contextlib
import dataclasses
import select
import socket
import struct
import time
import typing

# Seconds to wait for something that must happen. Only a failing test waits this long.
PATIENCE = 15

CHUNKED = {"Transfer-Encoding": "chunked"}
LAST_CHUNK = b"0\r\n\r\n"

_reservations = collections.deque()


class Address(typing.NamedTuple):
    host: str
    port: int

    def __str__(self):
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @classmethod
    def parse(cls, text):
        host, port = text.rsplit(":", 1)
        return cls(host.strip("[]"), int(port))

    def accepts(self):
        with contextlib.suppress(ConnectionError), socket.create_connection(self, PATIENCE):
            return True
        return False


def bound_socket(host, port=0):
    sock = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    sock.bind((host, port))
    return sock


def free_address(host="127.0.0.1"):
    """An address that refuses connections until a server takes it.

    A socket stays bound to it without listening, so that the kernel gives the port to nobody else.
    """
    _reservations.append(bound_socket(host))
    if len(_reservations) > 64:
        _reservations.popleft().close()
    return Address(host, _reservations[-1].getsockname()[1])


def eventually(condition):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)
    return value


def head(start, fields=()):
    """`fields` is a dictionary, or a list of pairs."""
    pairs = fields.items() if isinstance(fields, dict) else fields
    return "\r\n".join([start, *(f"{name}: {value}" for name, value in pairs), "", ""]).encode("latin-1")


def request(method="GET", target="/", fields=None, body=None):
    length = {} if body is None else {"Content-Length": len(body)}
    return head(f"{method} {target} HTTP/1.1", {"Host": "localhost", **length, **(fields or {})}) + (body or b"")


def reply(status=200, body=b"ok", fields=None):
    return head(f"HTTP/1.1 {status} Scripted", {"Content-Length": len(body), **(fields or {})}) + body


def chunk(data):
    return f"{len(data):x}\r\n".encode() + data + b"\r\n"


@dataclasses.dataclass
class Message:
    start: str
    fields: list
    body: bytes = dataclasses.field(default=b"", repr=False)
    trailers: list = dataclasses.field(default_factory=list)
    arrived: float = dataclasses.field(default_factory=time.monotonic, repr=False)

    method = property(lambda self: self.start.split(" ")[0])
    target = property(lambda self: self.start.split(" ")[1])
    status = property(lambda self: int(self.start.split(" ")[1]))
    reason = property(lambda self: self["Ballast-Reason"])

    def values(self, name):
        return [value for key, value in self.fields if key.lower() == name.lower()]

    def __getitem__(self, name):
        """A field's lines joined by commas, or None."""
        return ", ".join(values) if (values := self.values(name)) else None


class Peer:
    """One end of a connection. A read raises ConnectionError if the other end closes too soon."""

    def __init__(self, sock):
        self.socket, self._unread = sock, bytearray()
        sock.settimeout(PATIENCE)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(self, data):
        self.socket.sendall(data)
        return self

    def close(self):
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self.socket.close()

    def reset(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.socket.close()

    def silent_for(self, seconds):
        """Whether neither data nor a close arrives in that time."""
        return not self._unread and not select.select([self.socket], [], [], seconds)[0]

    def read(self, size):
        while len(self._unread) < size:
            self._receive()
        data = bytes(self._unread[:size])
        del self._unread[:size]
        return data

    def read_to_close(self):
        """All that arrives before the other end closes or resets the connection."""
        with contextlib.suppress(ConnectionError):
            while True:
                self._receive()
        return self.read(len(self._unread))

    def read_head(self):
        return Message(self._read_line(), self._read_fields())

    def read_chunk(self):
        """Returns b"" for the last chunk, and leaves the trailers unread."""
        data = self.read(int(self._read_line().split(";")[0], 16))
        assert not data or self.read(2) == b"\r\n"
        return data

    def read_body(self, message):
        if (message["Transfer-Encoding"] or "").lower().endswith("chunked"):
            assert message["Content-Length"] is None
            message.body = b"".join(iter(self.read_chunk, b""))
            message.trailers = self._read_fields()
        elif message["Content-Length"]:
            message.body = self.read(int(message["Content-Length"]))
        elif message.start.startswith("HTTP/"):
            with contextlib.suppress(ConnectionAbortedError):
                while True:
                    self._receive()
            message.body = self.read(len(self._unread))
        return message

    def read_request(self):
        return self.read_body(self.read_head())

    def read_reply(self):
        """The next reply, interim or final. Use `read_head` for the reply to HEAD."""
        message = self.read_head()
        return message if message.status < 200 or message.status in (204, 304) else self.read_body(message)

    def _receive(self):
        if not (data := self.socket.recv(1 << 18)):
            raise ConnectionAbortedError(f"closed by the other end, after {bytes(self._unread[-80:])}")
        self._unread += data

    def _read_line(self):
        while (end := self._unread.find(b"\r\n")) < 0:
            self._receive()
        return self.read(end + 2)[:-2].decode("latin-1")

    def _read_fields(self):
        pairs = (line.split(":", 1) for line in iter(self._read_line, ""))
        return [(name, value.strip(" \t")) for name, value in pairs]
