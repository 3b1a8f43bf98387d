ARG BASE=debian:trixie-slim
FROM ${BASE} AS compiler
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
COPY relay.c /
# Static, so that it runs in any image.
RUN gcc -static -s -O2 -Wall -Wextra -Werror -o /arena-relay /relay.c

FROM scratch
COPY --from=compiler /arena-relay /
CMD ["/arena-relay"]
