"""A plain loop around the OpenAI client, traced by Logfire's SDK and its decorator."""

import os

import logfire
from openai import OpenAI
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from ..businesses import Business
from ..businesses.ferries import FERRIES
from ..stories import Story
from . import App, Setup, conversation_id
from ._loop import tool_loop
from ._request import in_request_span


def instrument(_content: bool) -> None:
    logfire.configure(
        service_name=FERRIES.agent,
        send_to_logfire=False,
        console=False,
        metrics=False,
        additional_span_processors=[BatchSpanProcessor(OTLPSpanExporter(os.environ["RECORDER_URL"] + "/v1/traces"))],
    )
    logfire.instrument_openai()


def start(business: Business, _story: Story) -> App:
    app = tool_loop(business, OpenAI().chat.completions.create, logfire.instrument(record_return=True))
    return in_request_span(app, conversation_id())


SETUP = Setup(
    name="logfire-openai",
    packages=["logfire", "openai"],
    business=FERRIES,
    instrument=instrument,
    start=start,
    flush=logfire.force_flush,
    model_span="(?i)^chat ",
    tool_span=FERRIES.action.__name__,
    lacks=("interrupt", "bad-argument-no-content"),
)
