"""Turns a scripted reply into a response of OpenAI's Chat Completions or Responses API."""

import json
import time
import uuid
from typing import Any

from .stories import Reply

JSON = dict[str, Any]

ERRORS = {
    400: {
        "message": "Your input exceeds the context window of this model. Please adjust your input and try again.",
        "type": "invalid_request_error",
        "param": "input",
        "code": "context_length_exceeded",
    },
    429: {
        "message": "Rate limit reached on tokens per min (TPM): Limit 30000, Used 29871. Please try again in 412ms.",
        "type": "tokens",
        "param": None,
        "code": "rate_limit_exceeded",
    },
}


def respond(path: str, request: JSON, reply: Reply) -> JSON:
    if reply.status != 200:
        return {"error": ERRORS[reply.status]}
    return _response(request, reply) if path.endswith("/responses") else _completion(request, reply)


def new_id(prefix: str) -> str:
    return prefix + uuid.uuid4().hex[:24]


def count_tokens(value: object) -> int:
    return len(json.dumps(value)) // 4


def _calls(reply: Reply) -> list[JSON]:
    # A cut that falls inside a call leaves its last string, and the object, open.
    end = -len('"}') if reply.cut_off else None
    return [{"name": c.name, "arguments": json.dumps(c.arguments, ensure_ascii=False)[:end]} for c in reply.calls]


def _completion(request: JSON, reply: Reply) -> JSON:
    message: JSON = {"role": "assistant", "content": reply.text or None}
    if reply.calls:
        message["tool_calls"] = [{"id": new_id("call_"), "type": "function", "function": c} for c in _calls(reply)]
    finish = "length" if reply.cut_off else "tool_calls" if reply.calls else "stop"
    read, written = count_tokens(request), count_tokens(message)
    return {
        "id": new_id("chatcmpl-"),
        "object": "chat.completion",
        "created": int(time.time()),
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }


def _response(request: JSON, reply: Reply) -> JSON:
    status = "incomplete" if reply.cut_off else "completed"
    output = [
        {"type": "function_call", "id": new_id("fc_"), "call_id": new_id("call_"), "status": status, **call}
        for call in _calls(reply)
    ]
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        output.append(
            {"type": "message", "id": new_id("msg_"), "role": "assistant", "status": status, "content": content}
        )
    read, written = count_tokens(request), count_tokens(output)
    return {
        "id": new_id("resp_"),
        "object": "response",
        "created_at": int(time.time()),
        "model": request["model"],
        "status": status,
        "error": None,
        "incomplete_details": {"reason": "max_output_tokens"} if reply.cut_off else None,
        "instructions": request.get("instructions"),
        "tools": request.get("tools", []),
        "tool_choice": request.get("tool_choice", "auto"),
        "parallel_tool_calls": True,
        "output": output,
        "usage": {
            "input_tokens": read,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": written,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": read + written,
        },
    }
