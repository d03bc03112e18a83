"""LangGraph, traced by OpenLLMetry."""

import os

from opentelemetry.instrumentation.langchain import LangchainInstrumentor

from ..businesses.theatre import THEATRE
from . import Setup
from ._langgraph import start


def instrument(content: bool) -> None:
    os.environ["TRACELOOP_TRACE_CONTENT"] = str(content).lower()
    LangchainInstrumentor().instrument()


SETUP = Setup(
    name="langgraph-openllmetry",
    packages=["langchain", "langgraph", "langchain-openai", "opentelemetry-instrumentation-langchain"],
    business=THEATRE,
    instrument=instrument,
    start=start,
    model_span=r"^ChatOpenAI\.chat$",
    tool_span=THEATRE.action.__name__,
)
