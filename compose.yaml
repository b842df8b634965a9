# Benchside on PostgreSQL, with a worker of its own. Put POSTGRES_PASSWORD (letters and digits) in `.env`.
x-benchside: &benchside
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    BENCHSIDE_DATABASE_URL: postgresql://benchside:${POSTGRES_PASSWORD:?Set it in .env}@database/benchside
    # `.env` may name folders of the host for these, and nothing outside the volume would be kept.
    BENCHSIDE_HOME: /data/home
    BENCHSIDE_CACHE: /data/cache
    HF_HOME: /data/cache/huggingface
    # The port is published on loopback only, so whatever reaches it is the host's own proxy.
    FORWARDED_ALLOW_IPS: "*"
  volumes: ["data:/data"]
  depends_on:
    database: { condition: service_healthy }

services:
  web:
    <<: *benchside
    command: [serve, --host, 0.0.0.0, --queues, none]
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *benchside
    command: [worker]
    healthcheck: { disable: true }

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: benchside
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, benchside]
      interval: 5s

volumes:
  data:
  database:
