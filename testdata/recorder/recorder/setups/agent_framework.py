"""Microsoft Agent Framework, which calls the Responses API, with its built-in instrumentation."""

import asyncio
from typing import Any

from agent_framework import Agent, Message, tool
from agent_framework.observability import enable_instrumentation
from agent_framework.openai import OpenAIChatClient

from ..businesses import Business
from ..businesses.bicycles import BICYCLES
from ..stories import STEP_LIMIT, Call, Story
from . import App, Setup


def start(business: Business, story: Story) -> App:
    client = OpenAIChatClient(model=business.model, function_invocation_configuration={"max_iterations": STEP_LIMIT})
    gated = business.action if story.needs_approval else None
    tools = [tool(t, approval_mode="always_require" if t is gated else "never_require") for t in business.tools]
    agent = Agent(client, business.instructions, name=business.agent, tools=tools)
    if story.handoff:
        agent = Agent(client, "Route the customer.", name="triage", tools=[agent.as_tool()])
    session = agent.create_session()
    loop = asyncio.new_event_loop()
    last: Any = None

    async def ask(message: str | None) -> str:
        nonlocal last
        given = message or Message("user", [r.to_function_approval_response(True) for r in last.user_input_requests])
        last = await agent.run(given, session=session)
        return last.text

    return lambda message: loop.run_until_complete(ask(message))


SETUP = Setup(
    name="agent-framework",
    packages=["agent-framework-core", "agent-framework-openai", "openai"],
    business=BICYCLES,
    instrument=lambda content: enable_instrumentation(enable_sensitive_data=content),
    start=start,
    model_span="^chat ",
    tool_span=BICYCLES.action.__name__,
    handoff=Call(BICYCLES.agent, {"task": BICYCLES.request}),
    handoff_returns=True,
)
