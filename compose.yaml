# Put POSTGRES_PASSWORD and your settings in .env. See docs/deploying.md.
name: nightbrief

x-process: &process
  build: .
  init: true
  restart: unless-stopped

x-environment: &environment
  DATABASE_URL: postgres://nightbrief:${POSTGRES_PASSWORD:?set it in .env}@database/nightbrief
  NIGHTBRIEF_DATA_DIR: /data
  # A folder of its own, because a mounted file would not follow a key rotation.
  NIGHTBRIEF_CONTEXT_KEY_FILE: /context/context.pem
  PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:8000}
  MCP_PUBLIC_URL: ${MCP_PUBLIC_URL:-}

x-trusted: &trusted
  <<: *process
  env_file: .env
  volumes:
    - data:/data
    - context-key:/context
  depends_on:
    database: {condition: service_healthy}

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: nightbrief
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, nightbrief]
      interval: 5s
      retries: 20

  web:
    <<: *trusted
    command: [serve, --no-workers, --host, 0.0.0.0]
    environment:
      <<: *environment
      # Your proxy arrives from Docker's gateway. This is safe while the port stays on loopback.
      FORWARDED_ALLOW_IPS: "*"
    ports:
      - 127.0.0.1:8000:8000

  workers:
    <<: *trusted
    command: [workers]
    environment: *environment
    stop_grace_period: 150s  # a paid request in flight is waited for
    healthcheck: {disable: true}  # the web's check covers them

  # It faces the internet, so it gets neither .env nor the volume with the master key.
  context:
    <<: *process
    command: [context_server, --host, 0.0.0.0]
    environment:
      <<: *environment
      CONTEXT_CALLS_PER_MINUTE: ${CONTEXT_CALLS_PER_MINUTE:-}
      CONTEXT_BYTES_PER_TOKEN: ${CONTEXT_BYTES_PER_TOKEN:-}
    volumes:
      - context-key:/context:ro
    ports:
      - 127.0.0.1:8001:8001
    depends_on:
      web: {condition: service_healthy}  # by then the tables and the key exist
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8001))"]

volumes:
  database:
  data:
  context-key:
