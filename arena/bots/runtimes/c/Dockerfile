ARG BASE=debian:trixie-slim
FROM ${BASE}
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev libcjson-dev make \
    && rm -rf /var/lib/apt/lists/*
COPY . /runtime
