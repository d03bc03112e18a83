"""LangGraph, traced by OpenInference."""

from openinference.instrumentation.langchain import LangChainInstrumentor

from ..businesses.freight import FREIGHT
from . import Setup
from ._langgraph import start
from ._openinference import trace_config

SETUP = Setup(
    name="langgraph-openinference",
    packages=["langchain", "langgraph", "langchain-openai", "openinference-instrumentation-langchain"],
    business=FREIGHT,
    instrument=lambda content: LangChainInstrumentor().instrument(config=trace_config(content)),
    start=start,
    model_span="^ChatOpenAI$",
    tool_span=FREIGHT.action.__name__,
)
