"""smolagents' ToolCallingAgent, traced by OpenInference."""

from dataclasses import replace
from functools import partial

from smolagents import ToolCallingAgent

from ..businesses.theatre import THEATRE
from ..model import JSON
from ..stories import Call, Reply
from . import Setup
from ._smolagents import PACKAGES, handoff, instrument, start_agent


def answer_by_tool(reply: Reply, request: JSON) -> Reply:
    if reply.text and request.get("tools"):
        return replace(reply, text="", calls=[Call("final_answer", {"answer": reply.text})])
    return reply


SETUP = Setup(
    name="smolagents-openinference",
    packages=PACKAGES,
    business=THEATRE,
    instrument=instrument,
    start=partial(start_agent, ToolCallingAgent),
    model_span=r"\.generate$",
    tool_span=f"^(SimpleTool|{THEATRE.action.__name__})$",
    lacks=("interrupt",),
    handoff=handoff(THEATRE),
    handoff_returns=True,
    phrase=answer_by_tool,
)
