"""An application on LangChain's create_agent, which runs on LangGraph."""

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import StructuredTool, ToolException
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from ..businesses import Business
from ..stories import STEP_LIMIT, Story
from . import App, conversation_id, rejecting_with


def start(business: Business, story: Story) -> App:
    tools = [
        StructuredTool.from_function(rejecting_with(ToolException, tool), parse_docstring=True, handle_tool_error=True)
        for tool in business.tools
    ]
    agent = create_agent(
        ChatOpenAI(model=business.model),
        tools,
        system_prompt=business.instructions,
        middleware=[HumanInTheLoopMiddleware({business.action.__name__: True})] if story.needs_approval else [],
        checkpointer=InMemorySaver(),
    )
    config = {"configurable": {"thread_id": conversation_id()}, "recursion_limit": 2 * STEP_LIMIT}

    def ask(message: str | None) -> str:
        approval = Command(resume={"decisions": [{"type": "approve"}]})
        state = agent.invoke({"messages": [{"role": "user", "content": message}]} if message else approval, config)
        return state["messages"][-1].content

    return ask
