"""What the user says and the model replies in each story, and which step is at fault."""

from dataclasses import dataclass, field
from typing import Any, Literal

from .businesses import Arguments, Business

STEP_LIMIT = 6


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Arguments


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    status: int = 200
    cut_off: bool = False
    at_fault: bool = False


@dataclass(frozen=True)
class Story:
    replies: list[Reply]
    turns: list[str | None]  # None approves the call that the last turn paused on
    fault: Literal["model", "tool"] | None = None
    action_result: Any = None  # replaces the action's result; an exception is raised
    content: bool = True
    handoff: bool = False

    @property
    def needs_approval(self) -> bool:
        return None in self.turns


def stories(business: Business, handoff: Call | None, handoff_returns: bool, loop_calls: int) -> dict[str, Story]:
    """Write every story for a business. handoff_returns says that the first agent speaks last."""
    b = business
    lookup = Call(b.lookup.__name__, b.lookup_arguments)
    look, answer, sorry = Reply(calls=[lookup]), Reply(b.answer), Reply(b.apology)
    ask: list[str | None] = [b.request]

    def act(changes: Arguments | None = None, at_fault: bool = False) -> Reply:
        return Reply(calls=[Call(b.action.__name__, b.action_arguments | (changes or {}))], at_fault=at_fault)

    healthy = [look, act(), answer]
    bad_argument = [look, act(b.bad_argument, at_fault=True), sorry]
    both = Reply(calls=[lookup, Call(b.extra.__name__, b.extra_arguments)])
    unknown = Reply(calls=[Call(b.unknown_tool, b.lookup_arguments)], at_fault=True)
    cut = b.answer[: b.answer.index(b.cut_after) + len(b.cut_after)]
    written = {
        "healthy": Story(healthy, ask),
        "parallel-tools": Story([both, Reply(b.double_answer)], [b.double_question]),
        "recovered": Story([look, act(b.bad_argument), act(), answer], ask),
        "rate-limit": Story([Reply(status=429), *healthy], ask),
        "two-turns": Story([look, Reply(b.opening_answer), act(), answer], [b.opening, b.follow_up]),
        "interrupt": Story(healthy, [b.request, None]),
        "bad-argument": Story(bad_argument, ask, "model"),
        "bad-argument-no-content": Story(bad_argument, ask, "model", content=False),
        "wrong-number": Story([look, act(), Reply(b.answer.replace(*b.wrong_number), at_fault=True)], ask, "model"),
        "schema-violation": Story([look, act(b.wrong_type, at_fault=True), sorry], ask, "model"),
        "unknown-tool": Story([unknown, sorry], ask, "model"),
        "loop": Story([look, *[Reply(calls=[lookup], at_fault=True)] * (loop_calls - 1), sorry], ask, "model"),
        "cut-off": Story([look, act(), Reply(cut, cut_off=True, at_fault=True)], ask, "model"),
        "model-rejects": Story([look, Reply(status=400, at_fault=True)], ask, "model"),
        "tool-outage": Story([look, act(), sorry], ask, "tool", action_result=b.outage),
        "soft-error": Story([look, act(), sorry], ask, "tool", action_result=b.soft_error),
    }
    if handoff:
        closing = [answer] if handoff_returns else []
        written["handoff"] = Story([Reply(calls=[handoff]), *healthy, *closing], ask, handoff=True)
    return written
