"""smolagents' CodeAgent, whose model calls tools by writing Python, traced by OpenInference."""

from dataclasses import replace
from functools import partial

from smolagents import CodeAgent

from ..businesses.freight import FREIGHT
from ..model import JSON
from ..stories import Call, Reply
from . import Setup
from ._smolagents import PACKAGES, instrument, start_agent


def as_code(reply: Reply, request: JSON) -> Reply:
    if not request.get("stop"):  # past the step limit, the agent asks for plain text
        return reply
    if reply.calls:
        thought, code = "The tools will settle this.", "\n".join(f"print({_source(call)})" for call in reply.calls)
    else:
        thought, code = "I can reply now.", f"final_answer({reply.text!r})"
    return replace(reply, text=f"Thought: {thought}\n<code>\n{code}\n", calls=[])


def _source(call: Call) -> str:
    return f"{call.name}({', '.join(f'{name}={value!r}' for name, value in call.arguments.items())})"


SETUP = Setup(
    name="smolagents-code",
    packages=PACKAGES,
    business=FREIGHT,
    instrument=instrument,
    start=partial(start_agent, CodeAgent),
    model_span=r"\.generate$",
    tool_span=f"^(SimpleTool|{FREIGHT.action.__name__})$",
    # Code that is cut off does not parse, so it never reaches the user.
    lacks=("interrupt", "cut-off"),
    phrase=as_code,
)
