"""What the OpenInference setups share."""

from typing import Any

from openinference.instrumentation import TraceConfig


def trace_config(content: bool) -> Any:
    return TraceConfig(hide_inputs=not content, hide_outputs=not content)
