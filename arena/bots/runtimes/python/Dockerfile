ARG BASE=debian:trixie-slim
FROM ${BASE}
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3-venv \
    && rm -rf /var/lib/apt/lists/*
COPY requirements.txt /runtime/
RUN python3 -m venv /runtime && /runtime/bin/pip install --no-cache-dir -r /runtime/requirements.txt
COPY packages.txt fetch.py /runtime/
RUN cd /runtime && if [ -s packages.txt ]; then bin/python fetch.py; fi
COPY . /runtime
RUN packages=$(/runtime/bin/python -c 'import site; print(site.getsitepackages()[0])') \
    && mv /runtime/sdk/arena "$packages" && /runtime/bin/python -m compileall -q "$packages/arena"
