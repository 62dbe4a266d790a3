"""What a lease's holder runs. It never asks whether it still holds the lease: writer.py PORT...

It prints its process id, and then how each write ended. SIGUSR1 ends it at once, with its writes in flight.
"""

import contextlib
import http.client
import os
import signal
import sys
import threading
import time


def write(port: int, token: str) -> str:
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as connection:
        try:
            connection.request("POST", "/state", str(os.getpid()), {"Ballast-Fence": token, "X-Token": token})
            return connection.getresponse().getheader("Ballast-Reason", "accepted")
        except (OSError, http.client.HTTPException):
            return "failed"


def keep_writing(port: int, token: str) -> None:
    while True:
        os.write(sys.stdout.fileno(), f"{write(port, token)}\n".encode())
        time.sleep(0.02)


if __name__ == "__main__":
    signal.signal(signal.SIGUSR1, lambda *_: os._exit(0))
    print(os.getpid(), flush=True)
    for port in sys.argv[1:]:
        threading.Thread(target=keep_writing, args=[int(port), os.environ["BALLAST_FENCING_TOKEN"]]).start()
    signal.pause()
