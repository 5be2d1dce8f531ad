"""An HTTP server that sleeps until it is called. Polling would keep interrupting the test."""

import socket
import threading
from http.server import ThreadingHTTPServer


class LoopbackServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, handler, host="127.0.0.1"):
        super().__init__((host, 0), handler)
        self._is_open = True
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def server_bind(self):
        """Without looking up the host's name."""
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()
        self.server_port = self.server_address[1]

    def shutdown(self):
        if self._is_open:
            self._is_open = False
            with socket.socket() as caller:  # without a look-up, which some tests replace
                caller.connect(self.server_address)  # which wakes the thread
            self._thread.join()

    def _accept(self):
        while self._is_open:
            self.handle_request()
