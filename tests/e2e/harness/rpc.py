"""gRPC by grpcio, with generic handlers. Messages are plain bytes."""

import concurrent.futures
from pathlib import Path

import grpc

from .wire import PATIENCE, Address

KINDS = {"Unary": "unary_unary", "Watch": "unary_stream", "Upload": "stream_unary", "Chat": "stream_stream"}


class Server:
    """Serves /test.Shop/NAME for each of `handlers`. The start of a name tells its kind, as in KINDS."""

    def __init__(self, rig, address="127.0.0.1:0", **handlers):
        self.calls = []
        self._server = grpc.server(concurrent.futures.ThreadPoolExecutor(16), options=[("grpc.so_reuseport", 0)])
        methods = {name: getattr(grpc, f"{kind_of(name)}_rpc_method_handler")(self._noting(handler))
                   for name, handler in handlers.items()}
        self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("test.Shop", methods)])
        self.address = Address("127.0.0.1", self._server.add_insecure_port(str(address)))
        self._server.start()
        rig.callback(self.stop)

    def stop(self):
        self._server.stop(0).wait(PATIENCE)

    def _noting(self, handler):
        def noted(request, context):
            self.calls.append(dict(context.invocation_metadata()))
            return handler(request, context)

        return noted


class Stub:
    """Has a member for each method. The channel never retries by itself."""

    def __init__(self, rig, client, ca=None):
        options = [("grpc.enable_http_proxy", 0), ("grpc.enable_retries", 0)]
        if ca:
            trust = grpc.ssl_channel_credentials(Path(ca).read_bytes())
            self._channel = rig.enter_context(grpc.secure_channel(str(client.address), trust, options))
        else:
            self._channel = rig.enter_context(grpc.insecure_channel(str(client.address), options))

    def __getattr__(self, name):
        return getattr(self._channel, kind_of(name))(f"/test.Shop/{name}")


def kind_of(name):
    return next(kind for start, kind in KINDS.items() if name.startswith(start))


def failure(method, request=b"", **options):
    """The code, details and trailing metadata of a call that must fail."""
    try:
        got = method(request, **options)
        raise AssertionError(f"the call succeeded, with {got if isinstance(got, bytes) else list(got)}")
    except grpc.RpcError as error:
        return error.code(), error.details(), dict(error.trailing_metadata())


def failing(code, details="no", **trailers):
    def handler(_, context):
        context.set_trailing_metadata([(name.replace("_", "-"), value) for name, value in trailers.items()])
        context.abort(code, details)

    return handler


def in_order(*handlers):
    """Uses these in turn, and then the last for ever."""
    script = iter(handlers)
    return lambda request, context: next(script, handlers[-1])(request, context)
