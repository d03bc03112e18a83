"""A plain loop around the OpenAI client, traced by OpenLIT and its decorator."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import openlit
from openai import OpenAI

from ..businesses import Business
from ..businesses.printers import PRINTERS
from ..stories import Story
from . import App, Setup, conversation_id
from ._loop import tool_loop
from ._request import in_request_span


def instrument(content: bool) -> None:
    with TemporaryDirectory() as folder:
        prices = Path(folder, "prices.json")  # Without a file, it downloads one.
        prices.write_text('{"chat": {}}')
        openlit.init(
            otlp_endpoint=os.environ["RECORDER_URL"],
            capture_message_content=content,
            disable_metrics=True,
            pricing_json=str(prices),
        )


def start(business: Business, _story: Story) -> App:
    return in_request_span(tool_loop(business, OpenAI().chat.completions.create, openlit.trace), conversation_id())


SETUP = Setup(
    name="openlit-openai",
    packages=["openlit", "openai"],
    business=PRINTERS,
    instrument=instrument,
    start=start,
    model_span="^chat ",
    tool_span=PRINTERS.action.__name__,
    lacks=("interrupt",),
)
