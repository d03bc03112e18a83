"""The OpenAI Agents SDK, traced by OpenInference."""

from openinference.instrumentation import using_session
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

from ..businesses import Business
from ..businesses.kennels import KENNELS
from ..stories import Story
from . import App, Setup, conversation_id
from ._agents import handoff, start_agent
from ._openinference import trace_config


def start(business: Business, story: Story) -> App:
    conversation = conversation_id()
    app = start_agent(business, story, conversation)

    def ask(message: str | None) -> str:
        with using_session(conversation):
            return app(message)

    return ask


SETUP = Setup(
    name="agents-openinference",
    packages=["openai-agents", "openai", "openinference-instrumentation-openai-agents"],
    business=KENNELS,
    instrument=lambda content: OpenAIAgentsInstrumentor().instrument(config=trace_config(content)),
    start=start,
    model_span="^response$",
    tool_span=KENNELS.action.__name__,
    handoff=handoff(KENNELS),
)
