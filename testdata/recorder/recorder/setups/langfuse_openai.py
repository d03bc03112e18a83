"""A plain loop around Langfuse's wrapper of the OpenAI client, with its decorator on the agent and the tools."""

import os

from langfuse import Langfuse, observe, propagate_attributes
from langfuse.openai import OpenAI
from opentelemetry import trace
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from ..businesses import Business
from ..businesses.bicycles import BICYCLES
from ..stories import Story
from . import App, Setup, conversation_id
from ._loop import tool_loop


def instrument(_content: bool) -> None:
    # Spans leave through the recorder's exporter, and Langfuse's own keeps them in memory.
    Langfuse(
        public_key="pk-scripted",
        secret_key="scripted",
        base_url=os.environ["RECORDER_URL"],
        tracer_provider=trace.get_tracer_provider(),
        span_exporter=InMemorySpanExporter(),
    )


def start(business: Business, _story: Story) -> App:
    loop = tool_loop(business, OpenAI().chat.completions.create, observe(as_type="tool"))
    conversation = conversation_id()

    def ask(message: str | None) -> str:
        with propagate_attributes(session_id=conversation):
            return loop(message)

    return observe(name=business.agent, as_type="agent")(ask)


SETUP = Setup(
    name="langfuse-openai",
    packages=["langfuse", "openai"],
    business=BICYCLES,
    instrument=instrument,
    start=start,
    model_span="^OpenAI",
    tool_span=BICYCLES.action.__name__,
    lacks=("interrupt", "bad-argument-no-content"),
)
