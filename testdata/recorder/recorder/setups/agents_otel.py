"""The OpenAI Agents SDK, traced by OpenTelemetry's own instrumentation."""

from opentelemetry.instrumentation.openai_agents import OpenAIAgentsInstrumentor

from ..businesses import Business
from ..businesses.theatre import THEATRE
from ..stories import Story
from . import App, Setup, conversation_id
from ._agents import handoff, start_agent
from ._request import in_request_span


def start(business: Business, story: Story) -> App:
    conversation = conversation_id()
    return in_request_span(start_agent(business, story, conversation), conversation)


SETUP = Setup(
    name="agents-otel",
    packages=["openai-agents", "openai", "opentelemetry-instrumentation-openai-agents-v2"],
    business=THEATRE,
    instrument=lambda content: OpenAIAgentsInstrumentor().instrument(capture_message_content=content),
    start=start,
    model_span="^chat",
    tool_span=THEATRE.action.__name__,
    handoff=handoff(THEATRE),
)
