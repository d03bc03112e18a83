"""A plain loop around LiteLLM, traced by its own OpenTelemetry callback."""

import functools
import os
import time

import litellm

from ..businesses import Business
from ..businesses.theatre import THEATRE
from ..stories import Story
from . import App, Setup, conversation_id
from ._loop import tool_loop
from ._request import in_request_span


def instrument(content: bool) -> None:
    os.environ["USE_OTEL_LITELLM_REQUEST_SPAN"] = "true"  # Otherwise each call overwrites its parent's attributes.
    litellm.telemetry = False
    litellm.turn_off_message_logging = not content
    litellm.callbacks = ["otel"]


def start(business: Business, _story: Story) -> App:
    loop = tool_loop(business, functools.partial(litellm.completion, max_retries=2), lambda tool: tool)

    def ask(message: str | None) -> str:
        try:
            return loop(message)
        finally:
            time.sleep(1)  # The callback runs on another thread.

    return in_request_span(ask, conversation_id())


SETUP = Setup(
    name="litellm-otel",
    packages=["litellm", "openai"],
    business=THEATRE,
    instrument=instrument,
    start=start,
    model_span="request$|^chat ",
    tool_span=None,
    lacks=("interrupt",),
)
