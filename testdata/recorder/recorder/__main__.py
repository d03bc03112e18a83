"""Records one setup: python -m recorder SETUP [--no-content]."""

import argparse
import importlib
import json
import os
from collections.abc import Callable
from pathlib import Path

# ADK and Traceloop hold the SDK below 1.46, where the log modules have only their underscored names.
from opentelemetry import _logs, trace
from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from .model import JSON
from .play import play
from .server import Server, Take
from .setups import Setup
from .stories import stories

CAPTURES = Path(__file__).parents[2] / "python"

# Set before a framework is imported, so that none reports to its makers or looks for updates.
NO_UPLOADS = {
    "AGENT_FRAMEWORK_USER_AGENT_DISABLED": "true",
    "AGNO_TELEMETRY": "false",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_TRACKING": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LOGFIRE_SEND_TO_LOGFIRE": "false",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "TRACELOOP_TELEMETRY": "false",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setup")
    parser.add_argument("--no-content", action="store_true", help="record the stories that have content capture off")
    args = parser.parse_args()
    content = not args.no_content

    os.environ.update(NO_UPLOADS)
    setup: Setup = importlib.import_module("recorder.setups." + args.setup.replace("-", "_")).SETUP
    server = Server(setup.phrase)
    os.environ.update(OPENAI_BASE_URL=server.url + "/v1", OPENAI_API_KEY="scripted")
    os.environ.update(ANTHROPIC_BASE_URL=server.url, ANTHROPIC_API_KEY="scripted")
    os.environ.update(RECORDER_URL=server.url)
    flush = setup.flush or _export_to(server.url, setup.business.agent)
    setup.instrument(content)

    for name, story in stories(setup.business, setup.handoff, setup.handoff_returns, setup.loop_calls).items():
        if story.content == content and name not in setup.lacks and (not setup.only or name in setup.only):
            take = server.take = Take(story.replies)
            _save(play(setup, name, story, take, flush), take)


def _export_to(url: str, service: str) -> Callable[[], None]:
    resource = Resource.create({"service.name": service})
    tracers = TracerProvider(resource=resource)
    tracers.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url + "/v1/traces"), schedule_delay_millis=100))
    trace.set_tracer_provider(tracers)
    loggers = LoggerProvider(resource=resource)
    loggers.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter(url + "/v1/logs")))
    _logs.set_logger_provider(loggers)

    def flush() -> None:
        tracers.force_flush()
        loggers.force_flush()

    return flush


def _save(lines: list[JSON], take: Take) -> None:
    file, logs_file = lines[0]["file"], lines[0]["logs_file"]
    _write(CAPTURES / file, take.traces, (",", ":"))
    if logs_file:
        _write(CAPTURES / logs_file, take.logs, (",", ":"))
    expected = CAPTURES / "expected.jsonl"
    earlier = map(json.loads, expected.read_text("utf-8").splitlines()) if expected.exists() else []
    kept = [line for line in earlier if line["file"] != file]
    _write(expected, sorted(kept + lines, key=lambda line: line["file"]), (", ", ": "))


def _write(path: Path, lines: list[JSON], separators: tuple[str, str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(x, separators=separators, ensure_ascii=False) + "\n" for x in lines), "utf-8")


if __name__ == "__main__":
    main()
