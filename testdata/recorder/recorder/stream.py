"""Sends a finished response of either OpenAI API as server-sent events."""

import json
from collections.abc import Iterator

from .model import JSON


def events(response: JSON) -> str:
    parts = _response_events(response) if response["object"] == "response" else _completion_chunks(response)
    return "".join(f"data: {json.dumps(part)}\n\n" for part in parts) + "data: [DONE]\n\n"


def _completion_chunks(completion: JSON) -> Iterator[JSON]:
    head = completion | {"object": "chat.completion.chunk", "usage": None}
    choice = completion["choices"][0]
    message = dict(choice["message"])
    calls = [{"tool_calls": [{"index": index, **call}]} for index, call in enumerate(message.pop("tool_calls", []))]
    for delta in [message, *calls]:
        yield head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield head | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield head | {"choices": [], "usage": completion["usage"]}


def _response_events(response: JSON) -> Iterator[JSON]:
    yield {"type": "response.created", "response": response | {"status": "in_progress", "output": [], "usage": None}}
    for index, item in enumerate(response["output"]):
        at = {"output_index": index, "item_id": item["id"]}
        if item["type"] == "function_call":
            yield at | {"type": "response.output_item.added", "item": item | {"arguments": ""}}
            yield at | {"type": "response.function_call_arguments.delta", "delta": item["arguments"]}
        else:
            yield at | {"type": "response.output_item.added", "item": item | {"content": []}}
            yield at | {"type": "response.output_text.delta", "content_index": 0, "delta": item["content"][0]["text"]}
        yield at | {"type": "response.output_item.done", "item": item}
    yield {"type": f"response.{response['status']}", "response": response}
