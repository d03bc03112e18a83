"""Turns a scripted reply into a response of Gemini's generateContent API."""

from .model import JSON, count_tokens, new_id
from .stories import Reply

ERRORS = {
    400: {"status": "INVALID_ARGUMENT", "message": "The input token count exceeds the maximum allowed (1048576)."},
    429: {"status": "RESOURCE_EXHAUSTED", "message": "Resource has been exhausted (e.g. check quota)."},
}


def respond(request: JSON, reply: Reply) -> JSON:
    if reply.status != 200:
        return {"error": {"code": reply.status, **ERRORS[reply.status]}}
    parts: list[JSON] = [{"text": reply.text}] if reply.text else []
    parts += [{"functionCall": {"name": c.name, "args": c.arguments}} for c in reply.calls]
    finish = "MAX_TOKENS" if reply.cut_off else "STOP"
    return {
        "responseId": new_id(""),
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
        "usageMetadata": {"promptTokenCount": count_tokens(request), "candidatesTokenCount": count_tokens(parts)},
    }
