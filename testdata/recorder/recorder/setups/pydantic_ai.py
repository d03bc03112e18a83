"""Pydantic AI, with its built-in instrumentation."""

from typing import Any

from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ModelRetry, Tool, UsageLimits
from pydantic_ai.models.instrumented import InstrumentationSettings

from ..businesses import Business
from ..businesses.licences import LICENCES
from ..stories import STEP_LIMIT, Story
from . import App, Setup, conversation_id, rejecting_with


def start(business: Business, story: Story) -> App:
    agent = Agent(
        f"openai:{business.model}",
        name=business.agent,
        instructions=business.instructions,
        output_type=[str, DeferredToolRequests] if story.needs_approval else str,
        tools=[
            Tool(rejecting_with(ModelRetry, tool), requires_approval=story.needs_approval and tool is business.action)
            for tool in business.tools
        ],
    )
    conversation = conversation_id()
    last: Any = None

    def ask(message: str | None) -> str:
        nonlocal last
        approvals = None
        if not message:
            approvals = DeferredToolResults(approvals={call.tool_call_id: True for call in last.output.approvals})
        last = agent.run_sync(
            message,
            message_history=last.all_messages() if last else None,
            deferred_tool_results=approvals,
            conversation_id=conversation,
            usage_limits=UsageLimits(request_limit=STEP_LIMIT),
        )
        return str(last.output)

    return ask


SETUP = Setup(
    name="pydantic-ai",
    packages=["pydantic-ai-slim", "openai"],
    business=LICENCES,
    instrument=lambda content: Agent.instrument_all(InstrumentationSettings(include_content=content)),
    start=start,
    model_span="^chat ",
    tool_span=LICENCES.action.__name__,
)
