# Not run: no test builds this image, since the tests have no container engine.

FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    make build && mkdir /data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /src/bin/culprit /src/bin/otelcol-culprit /usr/local/bin/
COPY examples/collector.yaml /etc/culprit/collector.yaml
COPY --from=build --chown=nonroot:nonroot /data /var/lib/culprit
ENV OTLP_GRPC=0.0.0.0:4317 OTLP_HTTP=0.0.0.0:4318 DATA_DIR=/var/lib/culprit
VOLUME /var/lib/culprit
EXPOSE 4317 4318
ENTRYPOINT ["otelcol-culprit"]
CMD ["--config", "/etc/culprit/collector.yaml"]
