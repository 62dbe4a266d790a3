"""Real PostgreSQL and etcd servers on loopback, for every test, benchmark and example."""

from .etcd import Etcd
from .postgres import Postgres
from .server import Server

__all__ = ["Etcd", "Postgres", "Server"]
