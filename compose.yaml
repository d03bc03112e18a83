# Not run, only checked with `docker compose config`: the tests have no container engine.
# They do run both of these configurations, as plain processes.
#
# `docker compose up`, send OTLP to localhost:4317 or 4318, and open http://localhost:16686.

services:
  culprit:
    build: .
    environment:
      JAEGER_OTLP: jaeger:4318
    ports:
      - 127.0.0.1:4317:4317
      - 127.0.0.1:4318:4318
    volumes:
      - ./examples/jaeger/collector.yaml:/etc/culprit/collector.yaml:ro
      - culprit-data:/var/lib/culprit
    depends_on: [jaeger]

  jaeger:
    image: jaegertracing/jaeger:2.12.0
    command: [--config, /etc/jaeger/jaeger.yaml]
    environment:
      JAEGER_OTLP: 0.0.0.0:4318
      JAEGER_UI: 0.0.0.0:16686
    ports:
      - 127.0.0.1:16686:16686
    volumes:
      - ./examples/jaeger/jaeger.yaml:/etc/jaeger/jaeger.yaml:ro

volumes:
  culprit-data:
