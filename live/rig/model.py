"""The scripted model's server, on loopback. It is also the agents' proxy, and forwards nothing."""

import contextlib
import json
import threading
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import messages_api, responses_api
from .script import Json, Script


class Model(Script):
    def __init__(self) -> None:
        super().__init__()
        # How the agents have introduced themselves.
        self.user_agents: set[str] = set()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), lambda *request: Handler(self, *request))
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self.server.shutdown()
        self.server.server_close()


class Handler(BaseHTTPRequestHandler):
    """Any method but POST, a proxy's CONNECT included, is refused as not implemented."""

    def __init__(self, script: Model, *request: object) -> None:
        self.script = script
        with contextlib.suppress(ConnectionError):
            super().__init__(*request)  # type: ignore[arg-type]

    def log_message(self, *_: object, **__: object) -> None:
        pass

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.script.user_agents.add(self.headers.get("user-agent", ""))
        match self.path.partition("?")[0]:
            case "/v1/messages":
                self.stream(messages_api.events(self.script, json.loads(body)), messages_api.HEADERS)
            case "/v1/responses":
                metadata = json.loads(self.headers.get("x-codex-turn-metadata", "{}"))
                events = responses_api.events(self.script, json.loads(body), metadata)
                self.stream(events, responses_api.HEADERS)
            case _:
                self.send_error(HTTPStatus.NOT_FOUND)

    def stream(self, events: Iterator[Json], headers: dict[str, str]) -> None:
        self.send_response(HTTPStatus.OK)
        for name, value in {"content-type": "text/event-stream", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for event in events:
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
