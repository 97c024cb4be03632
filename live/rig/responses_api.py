"""The scripted model as Codex hears it: OpenAI's Responses API."""

import json
import uuid
from collections.abc import Iterator

from .limits import FIVE_HOURS, SEVEN_DAYS
from .script import Call, Json, Part, Pause, Run, Say, Script

HEADERS = {
    f"x-codex-{rank}-{name}": str(value)
    for rank, limit in (("primary", FIVE_HOURS), ("secondary", SEVEN_DAYS))
    for name, value in (
        ("used-percent", limit.percent),
        ("window-minutes", limit.minutes),
        ("reset-at", limit.resets_at),
    )
}


def conversation(request: Json) -> Iterator[str | None]:
    for item in reversed(request["input"]):
        if item.get("type", "").endswith("_call_output"):
            yield None
        elif item.get("role") == "user":
            yield " ".join(part.get("text", "") for part in item["content"])


def events(script: Script, request: Json, metadata: Json) -> Iterator[Json]:
    title: list[Part] = [Say(json.dumps({"title": "A scripted task"}))]
    parts = title if metadata.get("thread_source") == "thread_title" else script.reply(conversation(request))
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    yield {"type": "response.created", "response": response}
    for part in parts:
        if isinstance(part, Pause):
            part.released.wait()
        else:
            yield {"type": "response.output_item.done", "item": output_item(part)}
    usage = {"input_tokens": 24_000, "output_tokens": 80, "total_tokens": 24_080}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def output_item(part: Say | Run | Call) -> Json:
    if isinstance(part, Say):
        content = [{"type": "output_text", "text": part.text}]
        return {"type": "message", "role": "assistant", "id": f"msg_{uuid.uuid4().hex}", "content": content}
    call = {"call_id": f"call_{uuid.uuid4().hex}"}
    if isinstance(part, Call) and part.tool == "exec":
        return {**call, "type": "custom_tool_call", "name": "exec", "input": part.arguments["code"]}
    if isinstance(part, Call):
        return {**call, "type": "function_call", "name": part.tool, "arguments": json.dumps(part.arguments)}
    # Current models reach the shell through a JavaScript tool.
    arguments = {
        "cmd": part.command,
        "sandbox_permissions": "require_escalated",
        "justification": "The script says so.",
        "yield_time_ms": 30_000,
    }
    code = f"text(await tools.exec_command({json.dumps(arguments)}))"
    return {**call, "type": "custom_tool_call", "name": "exec", "input": code}
