# Not yet run; see docs/operating.md.
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p memwell-cli

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /data memwell
COPY --from=build /source/target/release/memwell /usr/local/bin/
USER 10001
# The model is downloaded to here at the first write, and a SQLite store lives here too.
VOLUME /data
ENV MEMWELL_LISTEN=0.0.0.0:7470
EXPOSE 7470
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:7470/healthz"]
ENTRYPOINT ["memwell"]
CMD ["serve"]
