"""The scripted model as Gemini CLI hears it: Google's generateContent API."""

from collections.abc import Iterator

from .script import Call, Json, Pause, Run, Say, Script

USAGE = {"promptTokenCount": 24_000, "candidatesTokenCount": 80, "totalTokenCount": 24_080}


def conversation(request: Json) -> Iterator[str | None]:
    for content in reversed(request["contents"]):
        yield None if content["role"] == "model" else " ".join(p.get("text", "") for p in content["parts"])


def response(parts: list[Json]) -> Json:
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return {"candidates": [candidate], "usageMetadata": USAGE}


def events(script: Script, request: Json) -> Iterator[Json]:
    parts: list[Json] = []
    for part in script.reply(conversation(request)):
        if isinstance(part, Pause):
            part.released.wait()
        elif isinstance(part, Say):
            parts.append({"text": part.text})
        else:
            call = Call("run_shell_command", {"command": part.command}) if isinstance(part, Run) else part
            parts.append({"functionCall": {"name": call.tool, "args": call.arguments}})
    yield response(parts)


def errand() -> Json:
    """Gemini CLI's own requests are not streamed, and expect JSON."""
    return response([{"text": "{}"}])
