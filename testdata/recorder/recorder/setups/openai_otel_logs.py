"""A plain loop around the OpenAI client, traced by OpenTelemetry's own instrumentation, with content in logs."""

import json
import os

from openai import OpenAI
from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor

from ..businesses import Business, Rejected
from ..businesses.kennels import KENNELS
from ..model import JSON
from ..stories import STEP_LIMIT, Story
from . import App, Setup, conversation_id
from ._loop import definition
from ._request import in_request_span


def instrument(content: bool) -> None:
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = str(content).lower()
    OpenAIInstrumentor().instrument()


def start(business: Business, _story: Story) -> App:
    client = OpenAI()
    tools = {tool.__name__: tool for tool in business.tools}
    definitions = [definition(tool) for tool in business.tools]
    messages: list[JSON] = [{"role": "system", "content": business.instructions}]

    def ask(message: str | None) -> str:
        messages.append({"role": "user", "content": message})
        for _ in range(STEP_LIMIT):
            completion = client.chat.completions.create(model=business.model, messages=messages, tools=definitions)
            reply = completion.choices[0].message
            messages.append(reply.model_dump(exclude_none=True))
            if not reply.tool_calls:
                return reply.content
            for call in reply.tool_calls:
                try:
                    result = tools[call.function.name](**json.loads(call.function.arguments))
                except Rejected as error:
                    result = f"{call.function.name} failed: {error}"
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        raise RuntimeError(f"gave up after {STEP_LIMIT} rounds")

    return in_request_span(ask, conversation_id())


SETUP = Setup(
    name="openai-otel-logs",
    packages=["openai", "opentelemetry-instrumentation-openai-v2", "opentelemetry-util-genai"],
    business=KENNELS,
    instrument=instrument,
    start=start,
    model_span="^chat ",
    tool_span=None,
    lacks=("interrupt",),
)
