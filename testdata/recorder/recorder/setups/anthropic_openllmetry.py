"""A plain loop around the Anthropic client, traced by OpenLLMetry's SDK and its decorators."""

import os
from dataclasses import replace

from anthropic import Anthropic, beta_tool
from opentelemetry.sdk.trace import SpanProcessor
from traceloop.sdk import Traceloop
from traceloop.sdk.decorators import agent, tool
from traceloop.sdk.instruments import Instruments

from ..businesses import Business
from ..businesses.printers import PRINTERS
from ..model import JSON
from ..stories import STEP_LIMIT, Story
from . import App, Setup, conversation_id


def instrument(content: bool) -> None:
    os.environ["TRACELOOP_TRACE_CONTENT"] = str(content).lower()
    # Given a processor, the SDK adds no exporter of its own, and spans leave through the recorder's.
    Traceloop.init(PRINTERS.agent, processor=SpanProcessor(), instruments={Instruments.ANTHROPIC})


def start(business: Business, _story: Story) -> App:
    client = Anthropic()
    tools = {function.__name__: tool()(function) for function in business.tools}
    definitions = [beta_tool(function).to_dict() for function in business.tools]
    messages: list[JSON] = []
    conversation = conversation_id()

    def run(call: JSON) -> JSON:
        result = {"type": "tool_result", "tool_use_id": call["id"]}
        try:
            return result | {"content": tools[call["name"]](**call["input"])}
        except Exception as error:
            return result | {"content": repr(error), "is_error": True}

    def answer(message: str | None) -> str:
        messages.append({"role": "user", "content": message})
        for _ in range(STEP_LIMIT):
            reply = client.messages.create(
                model=business.model,
                max_tokens=1024,
                system=business.instructions,
                tools=definitions,
                messages=messages,
            )
            blocks = [block.to_dict() for block in reply.content]
            messages.append({"role": "assistant", "content": blocks})
            if reply.stop_reason != "tool_use":
                return blocks[0]["text"]
            messages.append({"role": "user", "content": [run(b) for b in blocks if b["type"] == "tool_use"]})
        raise RuntimeError(f"no answer in {STEP_LIMIT} turns")

    def ask(message: str | None) -> str:
        Traceloop.set_association_properties({"session_id": conversation})
        return agent(name=business.agent)(answer)(message)

    return ask


SETUP = Setup(
    name="anthropic-openllmetry",
    packages=["anthropic", "traceloop-sdk", "opentelemetry-instrumentation-anthropic"],
    business=replace(PRINTERS, model="claude-sonnet-4-6"),
    instrument=instrument,
    start=start,
    model_span=r"^anthropic\.",  # the client adds a span of its own to each call
    tool_span=PRINTERS.action.__name__,
    lacks=("interrupt",),
)
