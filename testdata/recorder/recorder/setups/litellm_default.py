"""LiteLLM's callback as it comes: each call overwrites the attributes of the application's span."""

import os
from dataclasses import replace

from . import litellm_otel


def instrument(content: bool) -> None:
    litellm_otel.instrument(content)
    del os.environ["USE_OTEL_LITELLM_REQUEST_SPAN"]


SETUP = replace(
    litellm_otel.SETUP,
    name="litellm-default",
    instrument=instrument,
    only=("healthy", "recovered", "bad-argument", "wrong-number"),
)
