"""CrewAI, traced by OpenInference's CrewAI and OpenAI instrumentations together."""

from crewai import Agent, Crew, Task
from crewai.tools import tool
from openinference.instrumentation.crewai import CrewAIInstrumentor
from openinference.instrumentation.openai import OpenAIInstrumentor

from ..businesses import Business
from ..businesses.licences import LICENCES
from ..stories import STEP_LIMIT, Call, Story
from . import App, Setup
from ._openinference import trace_config


def instrument(content: bool) -> None:
    CrewAIInstrumentor().instrument(config=trace_config(content))
    OpenAIInstrumentor().instrument(config=trace_config(content))


def start(business: Business, story: Story) -> App:
    common = {"goal": "Settle the customer's request", "llm": business.model, "max_iter": STEP_LIMIT}
    tools = [tool(function) for function in business.tools]
    agents = [Agent(role=business.agent, backstory=business.instructions, tools=tools, **common)]
    if story.handoff:
        agents.insert(0, Agent(role="triage", backstory="You route customers.", allow_delegation=True, **common))

    def ask(message: str | None) -> str:
        task = Task(description=message, expected_output="A short reply to the customer.", agent=agents[0])
        return Crew(agents=agents, tasks=[task], tracing=False).kickoff().raw

    return ask


SETUP = Setup(
    name="crewai-openinference",
    packages=["crewai", "openai", "openinference-instrumentation-crewai", "openinference-instrumentation-openai"],
    business=LICENCES,
    instrument=instrument,
    start=start,
    model_span="^ChatCompletion$",
    tool_span=LICENCES.action.__name__,
    lacks=("interrupt", "two-turns"),
    handoff=Call(
        "delegate_work_to_coworker",
        {"task": LICENCES.request, "context": "An admin is asking.", "coworker": LICENCES.agent},
    ),
    handoff_returns=True,
    loop_calls=5,  # then CrewAI withdraws the tools and demands an answer
)
