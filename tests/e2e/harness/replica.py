"""A service to supervise: replica.py NAME PORT [URL].

It answers with its name. /PAGE fails while there is a file NAME.PAGE, and /hold waits while there is one. On SIGTERM
it calls the URL, and saves the reply as `farewell`.
"""

import http.server
import os
import signal
import sys
import time
import urllib.request
from pathlib import Path

NAME, PORT, *URLS = sys.argv[1:]


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1

    def do_GET(self):
        marker = Path(f"{NAME}.{self.path[1:]}")
        while self.path == "/hold" and marker.exists():
            Path("holding").touch()
            time.sleep(0.01)
        self.send_response(503 if marker.exists() else 200)
        self.send_header("Content-Length", len(NAME))
        self.end_headers()
        self.wfile.write(NAME.encode())

    def log_message(self, *_):
        pass


def leave(*_):
    for url in URLS:
        Path("farewell").write_bytes(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read())
    os._exit(0)


Path(f"{NAME}.alive").unlink(missing_ok=True)  # a restart cures that
signal.signal(signal.SIGTERM, leave)
http.server.ThreadingHTTPServer.request_queue_size = 128
http.server.ThreadingHTTPServer(("127.0.0.1", int(PORT)), Handler).serve_forever()
