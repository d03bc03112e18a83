"""Strands Agents, which streams, with its built-in instrumentation."""

import os
from typing import Any

from strands import Agent, tool
from strands.hooks import BeforeToolCallEvent
from strands.models.openai import OpenAIModel

from ..businesses import Business
from ..businesses.freight import FREIGHT
from ..stories import STEP_LIMIT, Call, Story
from . import App, Setup, conversation_id


def instrument(content: bool) -> None:
    if not content:
        os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_unredacted_attributes="


def start(business: Business, story: Story) -> App:
    common = {
        "model": OpenAIModel(model_id=business.model),
        "callback_handler": None,
        "trace_attributes": {"session.id": conversation_id()},
    }
    tools = [tool(function) for function in business.tools]
    agent = Agent(name=business.agent, system_prompt=business.instructions, tools=tools, **common)
    if story.handoff:
        agent = Agent(name="triage", system_prompt="Route the customer.", tools=[agent.as_tool()], **common)

    def pause(event: BeforeToolCallEvent) -> None:
        if event.tool_use["name"] == business.action.__name__:
            event.interrupt("approval", reason="A person must approve this.")

    if story.needs_approval:
        agent.hooks.add_callback(BeforeToolCallEvent, pause)
    last: Any = None

    def ask(message: str | None) -> str:
        nonlocal last
        given = message or [{"interruptResponse": {"interruptId": i.id, "response": "yes"}} for i in last.interrupts]
        last = agent(given, limits={"turns": STEP_LIMIT})
        return str(last).strip()

    return ask


SETUP = Setup(
    name="strands",
    packages=["strands-agents", "openai"],
    business=FREIGHT,
    instrument=instrument,
    start=start,
    model_span="^chat",
    tool_span=FREIGHT.action.__name__,
    handoff=Call(FREIGHT.agent, {"input": FREIGHT.request}),
    handoff_returns=True,
)
