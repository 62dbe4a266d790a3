"""Real PostgreSQL and etcd servers on loopback, for every test, benchmark and example."""

from .etcd import Etcd
from .postgres import Postgres
from .server import Server, reserve_port

__all__ = ["Etcd", "Postgres", "Server", "reserve_port"]
