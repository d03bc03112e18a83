"""Google's GenAI SDK, which runs the tools itself. Its instrumentation gives the whole loop one span."""

import os

from google.genai import Client, types
from opentelemetry.instrumentation.google_genai import GoogleGenAiSdkInstrumentor

from ..businesses import Business
from ..businesses.ferries import FERRIES
from ..stories import Story
from . import App, Setup, conversation_id
from ._request import in_request_span


def instrument(content: bool) -> None:
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_ONLY" if content else "NO_CONTENT"
    GoogleGenAiSdkInstrumentor().instrument()


def start(business: Business, _story: Story) -> App:
    client = Client(api_key="scripted", http_options={"base_url": os.environ["RECORDER_URL"]})
    config = types.GenerateContentConfig(system_instruction=business.instructions, tools=business.tools)

    def ask(message: str | None) -> str:
        return client.models.generate_content(model="gemini-2.5-flash", contents=message, config=config).text

    return in_request_span(ask, conversation_id())


SETUP = Setup(
    name="google-genai",
    packages=["google-genai", "opentelemetry-instrumentation-google-genai"],
    business=FERRIES,
    instrument=instrument,
    start=start,
    model_span="^generate_content ",
    tool_span=FERRIES.action.__name__,
    only=("healthy", "recovered", "bad-argument", "wrong-number", "model-rejects", "tool-outage"),
)
