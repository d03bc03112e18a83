"""An application on the OpenAI Agents SDK, which calls the Responses API."""

from typing import Any

from agents import Agent, Runner, function_tool, set_trace_processors, trace

from ..businesses import Business
from ..stories import STEP_LIMIT, Call, Story
from . import App

# The SDK's default processor uploads every trace to OpenAI.
set_trace_processors([])


def handoff(business: Business) -> Call:
    return Call(f"transfer_to_{business.agent}", {})


def start_agent(business: Business, story: Story, conversation: str) -> App:
    tools = [function_tool(t, needs_approval=story.needs_approval and t is business.action) for t in business.tools]
    agent = Agent(name=business.agent, instructions=business.instructions, model=business.model, tools=tools)
    if story.handoff:
        agent = Agent(name="triage", instructions="Route the customer.", model=business.model, handoffs=[agent])
    last: Any = None

    def ask(message: str | None) -> str:
        nonlocal last
        if message:
            given = [*(last.to_input_list() if last else []), {"role": "user", "content": message}]
        else:
            state = last.to_state()
            state.approve(last.interruptions[0])
            given = state
        # Without a trace of its own, a resumed run exports no spans through OpenInference.
        with trace("Agent workflow", group_id=conversation):
            last = Runner.run_sync(agent, given, max_turns=STEP_LIMIT)
        return last.final_output or ""

    return ask
