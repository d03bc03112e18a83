"""One loopback server that plays the model and receives OTLP."""

import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from . import gemini, messages, model, otlp, stream
from .model import JSON
from .stories import Reply


@dataclass
class Take:
    """One playing of a story: the script, and all that arrived."""

    replies: list[Reply]
    requests: int = 0
    unanswered: int = 0
    fault_times: list[int] = field(default_factory=list)
    traces: list[JSON] = field(default_factory=list)
    logs: list[JSON] = field(default_factory=list)

    def next_reply(self) -> Reply:
        """Follow the script, and repeat its last reply to a framework that keeps asking."""
        index = self.requests
        self.requests += 1
        if index >= len(self.replies):
            return self.replies[-1]
        if self.replies[index].at_fault:
            self.fault_times.append(time.time_ns())
        return self.replies[index]


class Server(ThreadingHTTPServer):
    def __init__(self, phrase: Callable[[Reply, JSON], Reply]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.phrase = phrase
        self.take = Take([])
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        self.take.unanswered += 1
        super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        take = self.server.take
        if self.path == "/v1/traces":
            take.traces.append(otlp.decode_traces(body))
            self._send(200, "application/x-protobuf", b"")
        elif self.path == "/v1/logs":
            take.logs.append(otlp.decode_logs(body))
            self._send(200, "application/x-protobuf", b"")
        else:
            request = json.loads(body)
            reply = self.server.phrase(take.next_reply(), request)
            time.sleep(0.05)
            if self.path.startswith("/v1/messages"):
                response = messages.respond(request, reply)
            elif self.path.endswith(":generateContent"):
                response = gemini.respond(request, reply)
            else:
                response = model.respond(self.path, request, reply)
            if request.get("stream") and reply.status == 200:
                self._send(200, "text/event-stream", stream.events(response).encode())
            else:
                self._send(reply.status, "application/json", json.dumps(response).encode())

    def _send(self, status: int, content_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
