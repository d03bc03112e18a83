"""Turns a scripted reply into a response of Anthropic's Messages API."""

from .model import JSON, count_tokens, new_id
from .stories import Reply

ERRORS = {
    400: {"type": "invalid_request_error", "message": "prompt is too long: 204816 tokens > 200000 maximum"},
    429: {"type": "rate_limit_error", "message": "This request would exceed your organization's rate limit."},
}


def respond(request: JSON, reply: Reply) -> JSON:
    if reply.status != 200:
        return {"type": "error", "error": ERRORS[reply.status], "request_id": new_id("req_")}
    content: list[JSON] = [{"type": "text", "text": reply.text}] if reply.text else []
    content += [{"type": "tool_use", "id": new_id("toolu_"), "name": c.name, "input": c.arguments} for c in reply.calls]
    return {
        "id": new_id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": content,
        "stop_reason": "max_tokens" if reply.cut_off else "tool_use" if reply.calls else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": count_tokens(request), "output_tokens": count_tokens(content)},
    }
