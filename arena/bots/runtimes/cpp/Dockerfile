ARG BASE=debian:trixie-slim
FROM ${BASE}
RUN apt-get update && apt-get install -y --no-install-recommends \
        g++ libgrpc++-dev libprotobuf-dev make pkg-config protobuf-compiler-grpc \
    && rm -rf /var/lib/apt/lists/*
COPY . /runtime
RUN cd /runtime && sh -eu fetch.sh && chmod -R a+rX /runtime
