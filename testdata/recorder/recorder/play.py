"""Plays one story on one setup and labels its traces."""

import functools
import time
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from . import labels, otlp
from .businesses import Business
from .model import JSON
from .server import Take
from .setups import Setup
from .stories import Story


def play(setup: Setup, name: str, story: Story, take: Take, flush: Callable[[], None]) -> list[JSON]:
    """Return a line of expected.jsonl for each turn."""
    app = setup.start(_rig(setup.business, story, take), story)
    flush()  # Building an agent can make a trace of its own.
    lines = []
    for turn, message in enumerate(story.turns):
        exported, threw = len(take.traces), False
        try:
            outcome = app(message)
        except Exception as error:
            outcome, threw = repr(error), True
        flush()
        print(f"{name}: {take.requests} requests, {'threw' if threw else 'said'} {outcome[:150]!r}")

        spans = otlp.spans(take.traces[exported:])
        trace_ids = {span["traceId"] for span in spans}
        if len(trace_ids) != 1:
            raise RuntimeError(f"{name}: a turn made {len(trace_ids)} traces")
        if not story.fault and threw:
            raise RuntimeError(f"{name}: the story should pass, but the application threw")
        span_name = setup.tool_span if story.fault == "tool" else setup.model_span
        find = labels.spans_begun_by if story.fault == "model" and setup.model_span_ends_early else labels.spans_at
        at_fault = find(spans, take.fault_times, span_name) if span_name else []
        lines.append(
            {
                "file": f"{setup.name}/{name}.otlp.jsonl",
                "trace_id": trace_ids.pop(),
                "failed": story.fault is not None,
                "root_cause_span_ids": at_fault,
                "root_cause_kind": story.fault,
                "story": name,
                "content": story.content,
                "app_threw": threw,
                "error_span_ids": labels.error_spans(spans),
                "logs_file": f"{setup.name}/{name}.logs.jsonl" if take.logs else None,
                "note": _note(story, turn, at_fault),
                "packages": {package: version(package) for package in [*setup.packages, "opentelemetry-sdk"]},
            }
        )
    if take.unanswered:
        raise RuntimeError(f"{name}: the server failed to answer {take.unanswered} requests")
    if story.fault and not take.fault_times:
        raise RuntimeError(f"{name}: the run never reached its fault")
    if not story.fault and (outcome != story.replies[-1].text or take.requests != len(story.replies)):
        raise RuntimeError(f"{name}: the run left its script")
    return lines


def _rig(business: Business, story: Story, take: Take) -> Business:
    """Break the business's action, if the story says so."""
    if story.action_result is None:
        return business

    @functools.wraps(business.action)
    def broken(*_args: Any, **_kwargs: Any) -> Any:
        take.fault_times.append(time.time_ns())
        if isinstance(story.action_result, Exception):
            raise story.action_result
        return story.action_result

    return replace(business, action=broken)


def _note(story: Story, turn: int, at_fault: list[str]) -> str:
    if story.fault:
        return "" if at_fault else "the step at fault has no span"
    if story.needs_approval:
        return "resumed after approval" if turn else "paused for approval"
    if len(story.turns) > 1:
        return f"turn {turn + 1}"
    return "retried" if story.replies[0].status != 200 else ""
