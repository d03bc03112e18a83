"""A setup is a framework with an instrumentation. Each public module here defines one, as SETUP."""

import functools
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..businesses import Business, Rejected, Tool
from ..model import JSON
from ..stories import STEP_LIMIT, Call, Reply, Story

# Takes the user's message, or None to approve a paused call, and returns the answer.
App = Callable[[str | None], str]


def _unchanged(reply: Reply, _request: JSON) -> Reply:
    return reply


@dataclass(frozen=True, kw_only=True)
class Setup:
    name: str
    packages: list[str]
    business: Business
    instrument: Callable[[bool], None]  # takes whether to capture content
    start: Callable[[Business, Story], App]
    flush: Callable[[], Any] | None = None  # for an SDK that makes its own providers, and exports to RECORDER_URL
    model_span: str  # a pattern for the names of model spans
    model_span_ends_early: bool = False  # it may end before its request is sent
    tool_span: str | None  # the same for tools; None if they get no span
    lacks: tuple[str, ...] = ()  # stories that the framework cannot have
    only: tuple[str, ...] = ()  # if set, the stories worth keeping
    handoff: Call | None = None
    handoff_returns: bool = False
    loop_calls: int = STEP_LIMIT  # how often the framework lets the model make the same call
    phrase: Callable[[Reply, JSON], Reply] = _unchanged  # puts a reply in the form that the framework asks for


def conversation_id() -> str:
    return str(uuid.uuid4())


def rejecting_with(exception: type[Exception], tool: Tool) -> Tool:
    """Make a tool refuse its input with the exception that its framework shows to the model."""

    @functools.wraps(tool)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        try:
            return tool(*args, **kwargs)
        except Rejected as error:
            raise exception(str(error)) from None

    return wrapped
