"""The scripted model as Claude Code hears it: Anthropic's Messages API."""

import json
import uuid
from collections.abc import Iterator

from .limits import FIVE_HOURS, SEVEN_DAYS
from .script import Call, Json, Part, Pause, Run, Say, Script

HEADERS = {
    f"anthropic-ratelimit-unified-{name}": str(value)
    for name, value in {
        "status": "allowed",
        "5h-utilization": FIVE_HOURS.percent / 100,
        "5h-reset": FIVE_HOURS.resets_at,
        "7d-utilization": SEVEN_DAYS.percent / 100,
        "7d-reset": SEVEN_DAYS.resets_at,
    }.items()
}


def conversation(request: Json) -> Iterator[str | None]:
    for message in reversed(request["messages"]):
        if message["role"] == "assistant":
            yield None
        elif message["role"] == "user":
            content = message["content"]
            texts = [content] if isinstance(content, str) else [part.get("text", "") for part in content]
            yield from (text for text in reversed(texts) if not text.startswith("<system-reminder>"))


def events(script: Script, request: Json) -> Iterator[Json]:
    # Requests with no tools are Claude Code's own errands, such as naming the session.
    errand: list[Part] = [Say(json.dumps({"title": "A scripted task"}))]
    parts = script.reply(conversation(request)) if request.get("tools") else errand
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "content": []}
    usage = {"input_tokens": 24_000, "output_tokens": 1}
    yield {"type": "message_start", "message": {**message, "model": request["model"], "usage": usage}}
    index = 0
    for part in parts:
        if isinstance(part, Pause):
            part.released.wait()
            continue
        block, delta = content_block(part)
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
        index += 1
    reason = "tool_use" if any(isinstance(part, Run | Call) for part in parts) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 80}}
    yield {"type": "message_stop"}


def content_block(part: Say | Run | Call) -> tuple[Json, Json]:
    if isinstance(part, Say):
        return {"type": "text", "text": ""}, {"type": "text_delta", "text": part.text}
    call = Call("Bash", {"command": part.command}) if isinstance(part, Run) else part
    block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": call.tool, "input": {}}
    return block, {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
