"""Certificates made with the openssl command, and Python's ssl on both sides of the sidecar."""

import contextlib
import itertools
import socket
import ssl
import subprocess
import typing
from pathlib import Path

from .backend import Backend, Listener, answer
from .wire import PATIENCE, Peer

LOCAL = ("DNS:localhost", "IP:127.0.0.1")
NEW_KEY = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes")
_numbers = itertools.count(1)


def openssl(*arguments, stdin=None, tomorrow=False):
    clock = ["faketime", "-f", "+1d"] if tomorrow else []
    return subprocess.run([*clock, "openssl", *arguments], input=stdin, capture_output=True, check=True).stdout


class Identity(typing.NamedTuple):
    certificate: Path
    key: Path

    @classmethod
    def fresh(cls, folder):
        stem = folder / f"identity-{next(_numbers)}"
        return cls(stem.with_suffix(".crt"), stem.with_suffix(".key"))

    def keys(self, **more):
        """As `tls` and `endpoint_tls` name it."""
        return {"certificate": str(self.certificate), "key": str(self.key), **more}

    def serving(self, clients=None):
        """A server's context, which demands a certificate from the authority `clients` if that is given."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*self)
        if clients:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(clients.file)
        return context


class Authority:
    def __init__(self, folder, parent=None):
        self._folder, name = folder, f"authority {next(_numbers)}"
        extensions = ["basicConstraints=critical,CA:true", "keyUsage=critical,keyCertSign"]
        self._own = self._sign(parent and parent._own, name, extensions, days=2)
        self.file = str(self._own.certificate)

    def issue(self, *names, common_name="holder", days=2, tomorrow=False):
        """`names` are such as "DNS:localhost". With no days, it has expired."""
        extensions = ["basicConstraints=CA:false"] + [f"subjectAltName={','.join(names)}"] * bool(names)
        return self._sign(self._own, common_name, extensions, days, tomorrow)

    def calling(self, identity=None, version=ssl.TLSVersion.MAXIMUM_SUPPORTED):
        """A client's context that trusts this authority."""
        context = ssl.create_default_context(cafile=self.file)
        context.maximum_version = version
        context.options &= ~getattr(ssl, "OP_IGNORE_UNEXPECTED_EOF", 0)
        if identity:
            context.load_cert_chain(*identity)
        return context

    def _sign(self, signer, common_name, extensions, days, tomorrow=False):
        made = Identity.fresh(self._folder)
        wishes = [part for extension in extensions for part in ("-addext", extension)]
        request = openssl("req", "-new", *NEW_KEY, "-keyout", made.key, "-subj", f"/CN={common_name}", *wishes)
        by = ["-CA", signer.certificate, "-CAkey", signer.key] if signer else ["-key", made.key]
        openssl("x509", "-req", *by, "-days", str(days), "-copy_extensions", "copy", "-out", made.certificate,
                stdin=request, tomorrow=tomorrow)
        return made


@contextlib.contextmanager
def connect_securely(address, context, session=None):
    """A read from this peer raises ssl.SSLError if the connection ends without close_notify."""
    with socket.create_connection(address, PATIENCE) as plain:
        with context.wrap_socket(plain, server_hostname="localhost", session=session,
                                 suppress_ragged_eofs=False) as secure:
            yield Peer(secure)


class TlsListener(Listener):
    def __init__(self, context):
        super().__init__()
        self.context = context

    def accept(self):
        peer = super().accept()
        peer.socket = self.context.wrap_socket(peer.socket, server_side=True)
        return peer


class Handshake(typing.NamedTuple):
    protocol: str
    resumed: bool
    client: dict


class TlsBackend(Backend):
    def __init__(self, context, handler=answer()):
        self.context, self.handshakes, self.server_names = context, [], []
        context.sni_callback = lambda _socket, name, _context: self.server_names.append(name)
        context.set_alpn_protocols(["h2", "http/1.1"])
        super().__init__(handler)
        self.url = f"https://localhost:{self.address.port}"

    def _serve(self, peer):
        with contextlib.suppress(OSError):
            secure = peer.socket = self.context.wrap_socket(peer.socket, server_side=True)
            self.handshakes.append(
                Handshake(secure.selected_alpn_protocol(), secure.session_reused, secure.getpeercert()))
            super()._serve(peer)
