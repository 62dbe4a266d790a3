"""Drives the program from outside, over loopback. A test starts from the `rig` fixture."""

from .backend import answer, echo, in_turn
from .hops import baggage_of, calling, member, time_left
from .program import BALLAST, Client, assert_made_by_ballast, statuses
from .rig import Rig, section
from .wire import CHUNKED, LAST_CHUNK, PATIENCE, Address, chunk, eventually, free_address, head, reply, request

__all__ = [
    "BALLAST", "CHUNKED", "LAST_CHUNK", "PATIENCE", "Address", "Client", "Rig", "answer", "assert_made_by_ballast",
    "baggage_of", "calling", "chunk", "echo", "eventually", "free_address", "head", "in_turn", "member", "reply",
    "request", "section", "statuses", "time_left",
]
