"""LlamaIndex's FunctionAgent, which streams, traced by OpenInference."""

import asyncio
import os

from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent
from llama_index.core.workflow import Context
from llama_index.llms.openai import OpenAI
from openinference.instrumentation import using_session
from openinference.instrumentation.llama_index import LlamaIndexInstrumentor

from ..businesses import Business
from ..businesses.printers import PRINTERS
from ..stories import STEP_LIMIT, Call, Story
from . import App, Setup, conversation_id
from ._openinference import trace_config


def start(business: Business, story: Story) -> App:
    llm = OpenAI(business.model, api_base=os.environ["OPENAI_BASE_URL"])
    agent = FunctionAgent(
        name=business.agent,
        description="Deals with customers' requests.",
        system_prompt=business.instructions,
        tools=business.tools,
        llm=llm,
    )
    if story.handoff:
        triage = FunctionAgent(
            name="triage", description="Greets customers.", system_prompt="Route the customer.", llm=llm
        )
        agent = AgentWorkflow([triage, agent], root_agent="triage")
    context = Context(agent)
    conversation = conversation_id()
    loop = asyncio.new_event_loop()

    async def ask(message: str | None) -> str:
        with using_session(conversation):
            return str(await agent.run(message, ctx=context, max_iterations=STEP_LIMIT))

    return lambda message: loop.run_until_complete(ask(message))


SETUP = Setup(
    name="llamaindex-openinference",
    packages=["llama-index-core", "llama-index-llms-openai", "openinference-instrumentation-llama-index"],
    business=PRINTERS,
    instrument=lambda content: LlamaIndexInstrumentor().instrument(config=trace_config(content)),
    start=start,
    model_span=r"^OpenAI\.astream_chat",
    model_span_ends_early=True,
    tool_span=r"^FunctionTool\.",
    lacks=("interrupt",),
    handoff=Call("handoff", {"to_agent": PRINTERS.agent, "reason": "This is an order."}),
)
