"""An ordinary agent on the OpenAI package. It knows nothing of Culprit: its endpoints are in the environment."""

import argparse
import json
from collections.abc import Callable
from datetime import datetime
from typing import Any

from openai import OpenAI
from openinference.instrumentation.openai import OpenAIInstrumentor
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

Json = dict[str, Any]
tracer = trace.get_tracer("scheduler")


def find_adviser(name: str) -> Json:
    return {"email": f"{name.lower()}@advice.example"}


def create_event(invitee: str, start: str) -> Json:
    try:
        datetime.fromisoformat(start)
    except ValueError:
        raise ValueError(f"start must be an ISO 8601 time, not {start!r}") from None
    return {"status": "booked", "invitee": invitee, "start": start}


def define(name: str, description: str, *arguments: str) -> Json:
    properties = {argument: {"type": "string"} for argument in arguments}
    parameters = {"type": "object", "properties": properties, "required": list(arguments)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


TOOLS: dict[str, Callable[..., Json]] = {"find_adviser": find_adviser, "create_event": create_event}
DEFINITIONS = [
    define("find_adviser", "Gives an adviser's email address.", "name"),
    define("create_event", "Books a call.", "invitee", "start"),
]


def run_tool(call: Any) -> str:
    name, arguments = call.function.name, call.function.arguments
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": call.id,
        "gen_ai.tool.call.arguments": arguments,
    }
    with tracer.start_as_current_span(f"execute_tool {name}", attributes=attributes) as span:
        try:
            result = json.dumps(TOOLS[name](**json.loads(arguments)))
        except (KeyError, TypeError, ValueError) as error:
            span.set_status(trace.StatusCode.ERROR, str(error))
            return f"Error: {error}"
        span.set_attribute("gen_ai.tool.call.result", result)
        return result


def ask(client: OpenAI, request: Json, stream: bool) -> Any:
    if not stream:
        return client.chat.completions.create(**request).choices[0].message
    with client.chat.completions.stream(**request) as events:
        return events.get_final_completion().choices[0].message


def answer(question: str, model: str, stream: bool) -> str:
    client = OpenAI()
    messages: list[Json] = [
        {"role": "system", "content": "You book calls with advisers."},
        {"role": "user", "content": question},
    ]
    for _ in range(8):
        reply = ask(client, {"model": model, "messages": messages, "tools": DEFINITIONS, "max_tokens": 200}, stream)
        if not reply.tool_calls:
            return str(reply.content)
        messages.append(reply.model_dump(exclude_none=True))
        messages += [{"role": "tool", "tool_call_id": call.id, "content": run_tool(call)} for call in reply.tool_calls]
    raise RuntimeError("too many steps")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", nargs="?", default="Book a call with Ada on Friday at 10.")
    parser.add_argument("--model", default="gpt-4o-mini")
    parser.add_argument("--stream", action="store_true")
    options = parser.parse_args()

    provider = TracerProvider(resource=Resource.create({"service.name": "assistant"}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    OpenAIInstrumentor().instrument()
    attributes = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "scheduler"}
    with tracer.start_as_current_span("invoke_agent scheduler", attributes=attributes):
        print(answer(options.question, options.model, options.stream))


if __name__ == "__main__":
    main()
