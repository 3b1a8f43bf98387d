ARG BASE=debian:trixie-slim
FROM ${BASE}
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates golang-go \
    && rm -rf /var/lib/apt/lists/*
COPY . /runtime
RUN cd /runtime && ARENA_RUNTIME=/runtime ARENA_PROTO=/runtime/proto sh -eu fetch.sh && chmod -R a+rX /runtime
