"""DSPy's ReAct, traced by MLflow and exported as OTLP."""

import os
from dataclasses import replace
from typing import Any

import dspy
import mlflow
from mlflow.tracing.provider import provider

from ..businesses import Business
from ..businesses.bicycles import BICYCLES
from ..model import JSON
from ..stories import STEP_LIMIT, Call, Reply, Story
from . import App, Setup, conversation_id


def instrument(_content: bool) -> None:
    # MLflow keeps a tracer provider of its own.
    os.environ.update(
        OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=os.environ["OPENAI_BASE_URL"] + "/traces",
        OTEL_EXPORTER_OTLP_TRACES_PROTOCOL="http/protobuf",
        OTEL_SERVICE_NAME=BICYCLES.agent,
    )
    mlflow.dspy.autolog()


def start(business: Business, _story: Story) -> App:
    # The cache would answer one story with another's replies.
    dspy.configure(lm=dspy.LM(f"openai/{business.model}", cache=False))
    agent = dspy.ReAct(dspy.Signature("request -> reply", business.instructions), business.tools, STEP_LIMIT)
    conversation = conversation_id()
    last: Any = None

    def ask(message: str | None) -> str:
        nonlocal last
        try:
            with mlflow.tracing.context(session_id=conversation):
                last = agent(request=message, history=last.history if last else None)
        finally:
            provider.get().force_flush()
        return last.reply

    return ask


def as_submission(reply: Reply, _request: JSON) -> Reply:
    return replace(reply, text="", calls=reply.calls or [Call("submit", {"reply": reply.text})])


SETUP = Setup(
    name="dspy-mlflow",
    packages=["dspy", "mlflow-tracing"],
    business=BICYCLES,
    instrument=instrument,
    start=start,
    model_span=r"^LM\.",
    tool_span=BICYCLES.action.__name__,
    lacks=("interrupt", "bad-argument-no-content"),  # MLflow has no switch for content
    phrase=as_submission,
)
