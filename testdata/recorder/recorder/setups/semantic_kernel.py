"""Semantic Kernel's ChatCompletionAgent, with its built-in diagnostics."""

import asyncio
import logging
import os
from dataclasses import replace

from opentelemetry.sdk._logs import LoggingHandler

from ..businesses import Business
from ..businesses.ferries import FERRIES
from ..model import JSON
from ..stories import STEP_LIMIT, Call, Reply, Story
from . import App, Setup, conversation_id
from ._request import in_request_span

PLUGIN = "desk"


def instrument(content: bool) -> None:
    os.environ["SEMANTICKERNEL_EXPERIMENTAL_GENAI_ENABLE_OTEL_DIAGNOSTICS"] = "true"
    os.environ["SEMANTICKERNEL_EXPERIMENTAL_GENAI_ENABLE_OTEL_DIAGNOSTICS_SENSITIVE"] = str(content).lower()
    # A model's messages go to Python's logging.
    logger = logging.getLogger("semantic_kernel.utils.telemetry")
    logger.addHandler(LoggingHandler())
    logger.setLevel(logging.INFO)


def start(business: Business, _story: Story) -> App:
    # It reads the variables above on import.
    from semantic_kernel.agents import ChatCompletionAgent, ChatHistoryAgentThread
    from semantic_kernel.connectors.ai import FunctionChoiceBehavior
    from semantic_kernel.connectors.ai.open_ai import OpenAIChatCompletion
    from semantic_kernel.functions import KernelPlugin, kernel_function

    agent = ChatCompletionAgent(
        service=OpenAIChatCompletion(ai_model_id=business.model),
        name=business.agent,
        instructions=business.instructions,
        plugins=[KernelPlugin(name=PLUGIN, functions=[kernel_function(tool) for tool in business.tools])],
        function_choice_behavior=FunctionChoiceBehavior.Auto(maximum_auto_invoke_attempts=STEP_LIMIT),
    )
    thread = ChatHistoryAgentThread()
    loop = asyncio.new_event_loop()

    def ask(message: str | None) -> str:
        return str(loop.run_until_complete(agent.get_response(messages=message, thread=thread)))

    return in_request_span(ask, conversation_id())


def phrase(reply: Reply, _request: JSON) -> Reply:
    return replace(reply, calls=[Call(f"{PLUGIN}-{call.name}", call.arguments) for call in reply.calls])


SETUP = Setup(
    name="semantic-kernel",
    packages=["semantic-kernel", "openai"],
    business=FERRIES,
    instrument=instrument,
    start=start,
    model_span="^chat",
    tool_span=FERRIES.action.__name__,
    lacks=("interrupt",),
    phrase=phrase,
)
