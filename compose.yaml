# Not yet run; see docs/operating.md. The servers start once the store has a key.
services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: memwell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password of letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, memwell]
      interval: 2s
      retries: 30
    restart: unless-stopped

  memwell:
    build: .
    environment:
      MEMWELL_DB: postgres://memwell:${POSTGRES_PASSWORD}@postgres/memwell
    volumes:
      - models:/data
    ports:
      - 127.0.0.1:7470-7471:7470
    deploy:
      replicas: 2
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  postgres:
  models:
