"""The scripted model's server, on loopback. It is also the agents' proxy, and forwards nothing."""

import contextlib
import json
import threading
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import chat_api, generate_api, messages_api, responses_api
from .script import Json, Script


class Model(Script):
    def __init__(self) -> None:
        super().__init__()
        # How the agents have introduced themselves.
        self.user_agents: set[str] = set()
        # The body of each request, oldest first.
        self.requests: list[str] = []
        # While set, every request is answered with this error.
        self.rejection: str | None = None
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
        self.script.requests.append(body.decode())
        match self.path.partition("?")[0]:
            case _ if self.script.rejection:
                self.answer({"error": {"message": self.script.rejection}}, HTTPStatus.BAD_REQUEST)
            case "/v1/messages":
                self.stream(messages_api.events(self.script, json.loads(body)), messages_api.HEADERS)
            case "/v1/responses":
                metadata = json.loads(self.headers.get("x-codex-turn-metadata", "{}"))
                events = responses_api.events(self.script, json.loads(body), metadata)
                self.stream(events, responses_api.HEADERS)
            case "/v1/chat/completions":
                request = json.loads(body)
                chunks = chat_api.events(self.script, request)
                if request.get("stream"):
                    self.stream(chunks, {})
                    self.wfile.write(b"data: [DONE]\n\n")
                else:
                    self.answer(chat_api.whole(chunks))
            case path if path.endswith(":streamGenerateContent"):
                self.stream(generate_api.events(self.script, json.loads(body)), {})
            case path if path.endswith(":generateContent"):
                self.answer(generate_api.errand())
            case _:
                self.send_error(HTTPStatus.NOT_FOUND)

    def answer(self, body: Json, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def stream(self, events: Iterator[Json], headers: dict[str, str]) -> None:
        self.send_response(HTTPStatus.OK)
        for name, value in {"content-type": "text/event-stream", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
