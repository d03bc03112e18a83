"""Agno, traced by OpenInference."""

from typing import Any

from agno.agent import Agent
from agno.db.in_memory import InMemoryDb
from agno.models.openai import OpenAIChat
from agno.team import Team
from agno.tools import tool
from openinference.instrumentation.agno import AgnoInstrumentor

from ..businesses import Business
from ..businesses.licences import LICENCES
from ..stories import STEP_LIMIT, Call, Story
from . import App, Setup, conversation_id
from ._openinference import trace_config


def start(business: Business, story: Story) -> App:
    common = {"model": OpenAIChat(id=business.model), "db": InMemoryDb(), "telemetry": False}
    agent = Agent(
        id="specialist",
        name=business.agent,
        instructions=business.instructions,
        tools=[tool(requires_confirmation=story.needs_approval and t is business.action)(t) for t in business.tools],
        tool_call_limit=STEP_LIMIT - 1,
        add_history_to_context=True,
        **common,
    )
    if story.handoff:
        agent = Team(name="triage", instructions="Route the customer.", members=[agent], **common)
    conversation = conversation_id()
    last: Any = None

    def ask(message: str | None) -> str:
        nonlocal last
        if message:
            last = agent.run(message, session_id=conversation)
        else:
            for requirement in last.active_requirements:
                requirement.confirm()
            last = agent.continue_run(run_id=last.run_id, requirements=last.requirements, session_id=conversation)
        return last.content or ""

    return ask


SETUP = Setup(
    name="agno-openinference",
    packages=["agno", "openai", "openinference-instrumentation-agno"],
    business=LICENCES,
    instrument=lambda content: AgnoInstrumentor().instrument(config=trace_config(content)),
    start=start,
    model_span=r"^OpenAIChat\.",
    tool_span=LICENCES.action.__name__,
    handoff=Call("delegate_task_to_member", {"member_id": "specialist", "task": LICENCES.request}),
    handoff_returns=True,
)
