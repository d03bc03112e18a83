"""AutoGen AgentChat, with its own spans and OpenInference's."""

import asyncio

from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.openai import OpenAIChatCompletionClient
from openinference.instrumentation.autogen_agentchat import AutogenAgentChatInstrumentor

from ..businesses import Business
from ..businesses.kennels import KENNELS
from ..stories import STEP_LIMIT, Story
from . import App, Setup, conversation_id
from ._openinference import trace_config
from ._request import in_request_span


def start(business: Business, _story: Story) -> App:
    agent = AssistantAgent(
        business.agent,
        OpenAIChatCompletionClient(model="gpt-4o"),
        tools=business.tools,
        system_message=business.instructions,
        max_tool_iterations=STEP_LIMIT,
    )
    loop = asyncio.new_event_loop()

    async def ask(message: str | None) -> str:
        try:
            return (await agent.run(task=message)).messages[-1].content
        finally:
            await asyncio.sleep(0.1)  # Some spans end only when the loop closes their generators.

    return in_request_span(lambda message: loop.run_until_complete(ask(message)), conversation_id())


SETUP = Setup(
    name="autogen-openinference",
    packages=["autogen-agentchat", "openai", "openinference-instrumentation-autogen-agentchat"],
    business=KENNELS,
    instrument=lambda content: AutogenAgentChatInstrumentor().instrument(config=trace_config(content)),
    start=start,
    model_span="create|ChatCompletion",
    tool_span=KENNELS.action.__name__,
    lacks=("interrupt",),
)
