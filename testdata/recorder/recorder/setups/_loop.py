"""A plain tool loop around any client of OpenAI's Chat Completions API."""

import inspect
import json
from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter

from ..businesses import Business, Tool
from ..model import JSON
from ..stories import STEP_LIMIT
from . import App


def tool_loop(business: Business, create: Callable[..., Any], traced: Callable[[Tool], Tool]) -> App:
    """Every error of a tool is shown to the model. traced gives a tool its span."""
    tools = {tool.__name__: traced(tool) for tool in business.tools}
    definitions = [definition(tool) for tool in business.tools]
    messages: list[JSON] = [{"role": "system", "content": business.instructions}]

    def run(call: Any) -> str:
        try:
            result = tools[call.name](**json.loads(call.arguments))
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        return result if isinstance(result, str) else json.dumps(result)

    def ask(message: str | None) -> str:
        messages.append({"role": "user", "content": message})
        for _ in range(STEP_LIMIT):
            reply = create(model=business.model, messages=list(messages), tools=definitions).choices[0].message
            messages.append(reply.model_dump(exclude_none=True))
            if not reply.tool_calls:
                return reply.content
            messages.extend(
                {"role": "tool", "tool_call_id": c.id, "content": run(c.function)} for c in reply.tool_calls
            )
        raise RuntimeError(f"still no reply after {STEP_LIMIT} requests")

    return ask


def definition(tool: Tool) -> JSON:
    schema = TypeAdapter(tool).json_schema()
    function = {"name": tool.__name__, "description": inspect.getdoc(tool), "parameters": schema}
    return {"type": "function", "function": function}
