"""An application on either of smolagents' two kinds of agent."""

from typing import Any

from openinference.instrumentation import using_session
from openinference.instrumentation.smolagents import SmolagentsInstrumentor
from smolagents import LogLevel, OpenAIModel, tool

from ..businesses import Business
from ..stories import STEP_LIMIT, Call, Story
from . import App, conversation_id
from ._openinference import trace_config

PACKAGES = ["smolagents", "openai", "openinference-instrumentation-smolagents"]


def instrument(content: bool) -> None:
    SmolagentsInstrumentor().instrument(config=trace_config(content))


def handoff(business: Business) -> Call:
    return Call(business.agent, {"task": business.request})


def start_agent(kind: Any, business: Business, story: Story) -> App:
    common = {"model": OpenAIModel(business.model), "max_steps": STEP_LIMIT, "verbosity_level": LogLevel.OFF}
    agent = kind(
        tools=[tool(function) for function in business.tools],
        name=business.agent,
        description="Deals with customers' requests.",
        instructions=business.instructions,
        **common,
    )
    if story.handoff:
        agent = kind(tools=[], managed_agents=[agent], **common)
    conversation = conversation_id()

    def ask(message: str | None) -> str:
        with using_session(conversation):
            return str(agent.run(message, reset=False))

    return ask
