"""HTTP/2 by python-h2, for tests that decide each frame. It checks the frames that it gets, and their flow control."""

import collections
import contextlib
import dataclasses
import struct

import h2.config
import h2.connection
import h2.events
import h2.exceptions
import h2.settings
from h2.errors import ErrorCodes as Error
from h2.settings import SettingCodes as Setting

from .wire import Message

__all__ = ["CONTINUATION", "DATA", "Error", "HEADERS", "Http2", "PING", "PREFACE", "PRIORITY", "SETTINGS", "Setting",
           "WINDOW_UPDATE", "frame"]

DATA, HEADERS, PRIORITY, RST_STREAM, SETTINGS, _, PING, GOAWAY, WINDOW_UPDATE, CONTINUATION = range(10)
PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"


def frame(kind, payload=b"", stream=0, flags=0):
    return len(payload).to_bytes(3, "big") + struct.pack("!BBI", kind, flags, stream) + payload


def pairs(fields):
    return [(name, str(value)) for name, value in (fields.items() if isinstance(fields, dict) else fields or [])]


@dataclasses.dataclass
class Stream:
    """What has come on one."""

    heads: list = dataclasses.field(default_factory=list)
    body: bytearray = dataclasses.field(default_factory=bytearray, repr=False)
    trailers: list = dataclasses.field(default_factory=list)
    ended: bool = False
    ended_with_head: bool = False
    reset: Error = None


class Http2:
    """One end of a connection. It gives window back at once, but not to the streams in `stalled`."""

    def __init__(self, peer, is_client, settings=None):
        self.peer, self.streams, self.stalled = peer, collections.defaultdict(Stream), set()
        self.goaways, self.pings, self.closed, self._requests = [], 0, False, collections.deque()
        self.h2 = h2.connection.H2Connection(h2.config.H2Configuration(
            is_client, header_encoding="latin-1", validate_outbound_headers=False, normalize_outbound_headers=False,
            normalize_inbound_headers=False))
        self.h2.local_settings = h2.settings.Settings(is_client, settings or {})
        self.h2.initiate_connection()
        self.h2.increment_flow_control_window(1 << 30)
        self.flush()
        if not is_client:
            self.h2.receive_data(peer.read(len(PREFACE)))

    @classmethod
    def to(cls, client, settings=None):
        return cls(client.connect(), True, settings)

    @classmethod
    def accept(cls, listener, settings=None):
        return cls(listener.accept(), False, settings)

    def flush(self):
        self.peer.send(self.h2.data_to_send())

    def ask(self, method="GET", path="/", fields=None, body=None, end=True, flush=True):
        """Returns the number of the stream."""
        stream = self.h2.get_next_available_stream_id()
        start = [(":method", method), (":scheme", "http"), (":authority", "localhost"), (":path", path)]
        self.h2.send_headers(stream, start + pairs(fields), end_stream=end and body is None)
        if body is not None:
            self.send(stream, body, end)
        elif flush:
            self.flush()
        return stream

    def answer(self, stream, status=200, fields=None, body=None, end=True):
        self.h2.send_headers(stream, [(":status", str(status)), *pairs(fields)], end_stream=end and body is None)
        return self.flush() if body is None else self.send(stream, body, end)

    def send(self, stream, body, end=False):
        while len(body) > (room := min(self.h2.local_flow_control_window(stream), 16384)):
            if room:
                self.h2.send_data(stream, body[:room])
                body = body[room:]
            else:
                self.flush()
                self.wait(lambda: self.h2.local_flow_control_window(stream))
        self.h2.send_data(stream, body, end)
        self.flush()

    def fill_window(self, stream):
        """Sends for as long as there is window, and returns how much that was."""
        sent = 0
        while (room := self.h2.local_flow_control_window(stream)) or not self.peer.silent_for(0.2):
            self.send(stream, bytes(room)) if room else self._take_frame()
            sent += room
        return sent

    def end(self, stream, trailers):
        self.h2.send_headers(stream, pairs(trailers), end_stream=True)
        self.flush()

    def cancel(self, stream, error=Error.CANCEL):
        self.h2.reset_stream(stream, error)
        self.flush()

    def go_away(self, last):
        self.peer.send(frame(GOAWAY, struct.pack("!II", last, 0)))

    def wait(self, condition):
        while not condition():
            assert not self.closed, f"the connection closed, after {self.goaways}"
            self._take_frame()

    def catch_up(self):
        while not self.closed and not self.peer.silent_for(0):
            self._take_frame()
        return self

    def wait_for_close(self):
        self.wait(lambda: self.closed)
        return self.goaways

    def wait_for_reset(self, stream):
        self.wait(lambda: self.streams[stream].reset is not None)
        return self.streams[stream].reset

    def next_stream(self):
        """The number of the next request whose head has come."""
        self.wait(lambda: self._requests)
        return self._requests.popleft()

    def whole(self, number):
        """The message on a stream, once it has ended."""
        stream = self.streams[number]
        self.wait(lambda: stream.ended or stream.reset is not None)
        assert stream.ended, stream
        return dataclasses.replace(stream.heads[-1], body=bytes(stream.body), trailers=stream.trailers)

    def call(self, *arguments, **options):
        return self.whole(self.ask(*arguments, **options))

    def _take_frame(self):
        try:
            header = self.peer.read(9)
            payload = self.peer.read(int.from_bytes(header[:3], "big"))
        except ConnectionError:
            self.closed = True
            return
        # python-h2 takes any GOAWAY for the end of every stream.
        if header[3] == GOAWAY:
            return self.goaways.append(struct.unpack("!II", payload[:8]))
        for event in self.h2.receive_data(header + payload):
            self._note(event)
        with contextlib.suppress(ConnectionError):
            self.flush()

    def _note(self, event):
        stream = self.streams[event.stream_id] if getattr(event, "stream_id", 0) else None
        match event:
            case h2.events.TrailersReceived():
                stream.trailers = [tuple(field) for field in event.headers]
            case h2.events.RequestReceived(headers=fields):
                stream.heads.append(Message(f"{dict(fields)[':method']} {dict(fields)[':path']}", fields))
                self._requests.append(event.stream_id)
            case h2.events.ResponseReceived(headers=fields) | h2.events.InformationalResponseReceived(headers=fields):
                stream.heads.append(Message(f"HTTP/2 {dict(fields)[':status']}", fields))
                stream.ended_with_head = getattr(event, "stream_ended", None) is not None
            case h2.events.DataReceived():
                stream.body += event.data
                if event.data and event.stream_id not in self.stalled and not event.stream_ended:
                    with contextlib.suppress(h2.exceptions.StreamClosedError, KeyError):
                        self.h2.increment_flow_control_window(len(event.data), event.stream_id)
            case h2.events.StreamEnded():
                stream.ended = True
            case h2.events.StreamReset():
                stream.reset = event.error_code
            case h2.events.PingReceived():
                self.pings += 1
