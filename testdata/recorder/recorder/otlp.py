"""Rewrites OTLP protobuf as OTLP/JSON, without the recording machine's details."""

import base64
import re
import sysconfig
from typing import Any

from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from .model import JSON

_IDS = {"traceId", "spanId", "parentSpanId"}
_MACHINE_KEYS = ("host.", "os.", "process.")
_STACK_FRAME = re.compile(r'^([ |]*)File "[^"\n]*", line \d+.*\n(?:\1  .*\n)*', re.MULTILINE)
# The same inside JSON, at any depth of escaping.
_QUOTED_STACK_FRAME = re.compile(r'(\\+n)  File \\*"[^"]*", line \d+, in [\w<>]+(?:\1    .*?)*?(?=\1(?!    ))')


def decode_traces(body: bytes) -> JSON:
    return _clean(MessageToDict(ExportTraceServiceRequest.FromString(body), use_integers_for_enums=True))


def decode_logs(body: bytes) -> JSON:
    return _clean(MessageToDict(ExportLogsServiceRequest.FromString(body), use_integers_for_enums=True))


def spans(requests: list[JSON]) -> list[JSON]:
    scopes = (scope for r in requests for resource in r["resourceSpans"] for scope in resource["scopeSpans"])
    return [span for scope in scopes for span in scope["spans"]]


def _clean(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: base64.b64decode(v).hex() if k in _IDS else _clean(v) for k, v in value.items()}
    if isinstance(value, list):
        return [_clean(item) for item in value if not _describes_machine(item)]
    if isinstance(value, str):
        value = value.replace(sysconfig.get_path("purelib"), "site-packages")
        return _QUOTED_STACK_FRAME.sub("", _STACK_FRAME.sub("", value)).replace("127.0.0.1", "model.example")
    return value


def _describes_machine(attribute: Any) -> bool:
    return isinstance(attribute, dict) and attribute.get("key", "").startswith(_MACHINE_KEYS)
