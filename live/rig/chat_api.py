"""The scripted model as Copilot CLI, OpenCode, Pi and Qwen Code hear it: OpenAI's Chat Completions API."""

import json
import uuid
from collections.abc import Iterator

from .script import Call, Json, Part, Pause, Run, Say, Script

MODEL = "scripted-1"
WINDOW = 200_000
USAGE = {"prompt_tokens": 24_000, "completion_tokens": 80, "total_tokens": 24_080}
SHELL_TOOLS = ("bash", "run_shell_command")


def conversation(request: Json) -> Iterator[str | None]:
    for message in reversed(request["messages"]):
        if message["role"] == "assistant":
            yield None
        elif message["role"] == "user":
            content = message["content"]
            yield content if isinstance(content, str) else " ".join(part.get("text", "") for part in content)


def events(script: Script, request: Json) -> Iterator[Json]:
    tools = [tool["function"]["name"] for tool in request.get("tools") or []]
    # Requests with no tools are the agent's own errands, such as naming the session.
    errand: list[Part] = [Say("A scripted task")]
    parts = script.reply(conversation(request)) if tools else errand
    head = {"id": f"chat_{uuid.uuid4().hex}", "object": "chat.completion.chunk", "created": 0, "model": MODEL}

    def chunk(delta: Json, reason: str | None = None) -> Json:
        return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}

    calls = 0
    for part in parts:
        if isinstance(part, Pause):
            part.released.wait()
        elif isinstance(part, Say):
            yield chunk({"role": "assistant", "content": part.text})
        else:
            yield chunk({"role": "assistant", "tool_calls": [{"index": calls, **tool_call(part, tools)}]})
            calls += 1
    yield {**chunk({}, "tool_calls" if calls else "stop"), "usage": USAGE}


def tool_call(part: Run | Call, tools: list[str]) -> Json:
    if isinstance(part, Run):
        shell = next(tool for tool in SHELL_TOOLS if tool in tools)
        part = Call(shell, {"command": part.command, "description": "The script says so."})
    function = {"name": part.tool, "arguments": json.dumps(part.arguments)}
    return {"id": f"call_{uuid.uuid4().hex[:12]}", "type": "function", "function": function}


def whole(chunks: Iterator[Json]) -> Json:
    """The text of a reply, for an errand that asks for no stream."""
    *said, last = chunks
    content = "".join(chunk["choices"][0]["delta"].get("content", "") for chunk in said)
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
    return {**last, "object": "chat.completion", "choices": [choice]}
