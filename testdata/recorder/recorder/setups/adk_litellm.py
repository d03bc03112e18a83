"""Google's Agent Development Kit, calling the model through LiteLLM, with its built-in instrumentation."""

import asyncio
import functools
import os
from typing import Any

from google.adk.agents import Agent, RunConfig
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner
from google.adk.tools import FunctionTool
from google.genai.types import Content, FunctionResponse, Part

from ..businesses import Business, Rejected, Tool
from ..businesses.kennels import KENNELS
from ..stories import STEP_LIMIT, Call, Story
from . import App, Setup


def instrument(content: bool) -> None:
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_ONLY" if content else "NO_CONTENT"


def start(business: Business, story: Story) -> App:
    model = LiteLlm(f"openai/{business.model}")
    tools = [
        FunctionTool(_returning_rejections(t), require_confirmation=story.needs_approval and t is business.action)
        for t in business.tools
    ]
    agent = Agent(name=business.agent, model=model, instruction=business.instructions, tools=tools)
    if story.handoff:
        agent = Agent(name="triage", model=model, instruction="Route the customer.", sub_agents=[agent])
    runner = InMemoryRunner(agent, app_name="support")
    loop = asyncio.new_event_loop()
    session = loop.run_until_complete(runner.session_service.create_session(app_name="support", user_id="customer"))
    events: list[Any] = []

    async def ask(message: str | None) -> str:
        given = Content(role="user", parts=[Part(text=message) if message else _approval(events)])
        config = RunConfig(max_llm_calls=STEP_LIMIT)
        async for event in runner.run_async(
            user_id="customer", session_id=session.id, new_message=given, run_config=config
        ):
            events.append(event)
        return (events[-1].content and events[-1].content.parts[0].text) or ""

    return lambda message: loop.run_until_complete(ask(message))


def _approval(events: list[Any]) -> Any:
    calls = (call for event in events for call in event.get_function_calls())
    call = next(call for call in calls if call.name == "adk_request_confirmation")
    return Part(function_response=FunctionResponse(id=call.id, name=call.name, response={"confirmed": True}))


def _returning_rejections(tool: Tool) -> Tool:
    """An exception ends the run in ADK, so its tools report a refusal as their result."""

    @functools.wraps(tool)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        try:
            return tool(*args, **kwargs)
        except Rejected as error:
            return {"status": "error", "error_message": str(error)}

    return wrapped


SETUP = Setup(
    name="adk-litellm",
    packages=["google-adk", "litellm", "openai"],
    business=KENNELS,
    instrument=instrument,
    start=start,
    model_span="^generate_content ",
    tool_span=KENNELS.action.__name__,
    handoff=Call("transfer_to_agent", {"agent_name": KENNELS.agent}),
)
