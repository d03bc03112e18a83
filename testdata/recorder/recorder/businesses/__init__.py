"""Invented businesses. Each words its prompts, results and errors in its own way."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Tool = Callable[..., Any]
Arguments = dict[str, Any]


class Rejected(ValueError):
    """A tool refuses its input. The applications show this error to the model, and leave others to the framework."""


@dataclass(frozen=True, kw_only=True)
class Business:
    agent: str
    model: str
    instructions: str

    lookup: Tool
    lookup_arguments: Arguments
    extra: Tool
    extra_arguments: Arguments
    action: Tool
    action_arguments: Arguments

    request: str  # needs lookup, then action
    answer: str
    double_question: str  # needs lookup and extra
    double_answer: str
    opening: str  # first turn: needs lookup
    opening_answer: str
    follow_up: str  # second turn: needs action, with a value from the first

    bad_argument: Arguments
    wrong_type: Arguments
    unknown_tool: str
    wrong_number: tuple[str, str]  # a figure in answer, and what replaces it
    cut_after: str  # the last words of answer that get through
    outage: Exception
    soft_error: Any
    apology: str

    @property
    def tools(self) -> list[Tool]:
        return [self.lookup, self.extra, self.action]
