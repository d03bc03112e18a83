"""Finds the spans that the script put at fault, by the clock and the span's name alone."""

import re

from .model import JSON

_STATUS_ERROR = 2


def spans_at(spans: list[JSON], times: list[int], name: str) -> list[str]:
    """Return the ids of the spans that match name and were open at one of the times."""
    return [
        span["spanId"]
        for span in spans
        if re.search(name, span["name"])
        and any(int(span["startTimeUnixNano"]) <= time <= int(span["endTimeUnixNano"]) for time in times)
    ]


def spans_begun_by(spans: list[JSON], times: list[int], name: str) -> list[str]:
    """Return, for each of the times, the id of the last span to begin that matches name."""
    starts = {int(span["startTimeUnixNano"]): span["spanId"] for span in spans if re.search(name, span["name"])}
    return [starts[max(start for start in starts if start <= time)] for time in times]


def error_spans(spans: list[JSON]) -> list[str]:
    return [
        span["spanId"]
        for span in spans
        if span.get("status", {}).get("code") == _STATUS_ERROR
        or any(event["name"] == "exception" for event in span.get("events", []))
        or any(attribute["key"] == "error.type" for attribute in span.get("attributes", []))
    ]
