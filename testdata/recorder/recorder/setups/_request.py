"""The application's own span, for instrumentations that record no conversation id."""

from opentelemetry import trace

from . import App


def in_request_span(app: App, conversation: str) -> App:
    def ask(message: str | None) -> str:
        attributes = {"http.request.method": "POST", "http.route": "/chat", "gen_ai.conversation.id": conversation}
        tracer = trace.get_tracer("app")
        with tracer.start_as_current_span("POST /chat", kind=trace.SpanKind.SERVER, attributes=attributes):
            return app(message)

    return ask
