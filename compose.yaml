# Put POSTGRES_PASSWORD and your settings in .env. See docs/deploying.md.
name: nightbrief

x-process: &process
  build: .
  init: true
  restart: unless-stopped

x-environment: &environment
  DATABASE_URL: postgres://nightbrief:${POSTGRES_PASSWORD:?set it in .env}@database/nightbrief
  NIGHTBRIEF_DATA_DIR: /data
  MODELS_DIR: /models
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
    - models:/models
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
      CONTEXT_PGPASS_FILE: /context/pgpass  # it makes the context server's database role
    ports:
      - 127.0.0.1:8000:8000

  workers:
    <<: *trusted
    command: [workers]
    environment: *environment
    stop_grace_period: 150s  # a paid request in flight is waited for
    healthcheck: {disable: true}  # the web's check covers them

  # It faces the internet, so it gets neither .env, the master key nor the site's database role.
  context:
    <<: *process
    command: [context_server, --host, 0.0.0.0]
    environment:
      <<: *environment
      DATABASE_URL: postgres://nightbrief_context@database/nightbrief
      PGPASSFILE: /context/pgpass
      CONTEXT_CALLS_PER_MINUTE: ${CONTEXT_CALLS_PER_MINUTE:-}
      CONTEXT_BYTES_PER_TOKEN: ${CONTEXT_BYTES_PER_TOKEN:-}
    volumes:
      - context-key:/context:ro
      - models:/models:ro
    ports:
      - 127.0.0.1:8001:8001
    depends_on:
      web: {condition: service_healthy}  # by then the tables, the role and the key exist
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8001))"]

  # Search of the general web for the engine. Start it with `--profile searxng`, and put
  # SEARXNG_URL=http://searxng:8080 and a random SEARXNG_SECRET in .env.
  searxng:
    profiles: [searxng]
    image: searxng/searxng:latest  # old versions soon stop working with the engines that they ask
    restart: unless-stopped
    environment:
      # SearXNG refuses to start with this default. A required variable would also stop
      # everyone who does not use the profile.
      SEARXNG_SECRET: ${SEARXNG_SECRET:-ultrasecretkey}
    volumes:
      - ./deploy/searxng.yml:/etc/searxng/settings.yml:ro

  # A model for the engine. Start it with `--profile ollama`, run
  # `docker compose exec ollama ollama pull MODEL`, and put LLM_BASE_URL=http://ollama:11434/v1,
  # LLM_MODEL=MODEL and LLM_IS_LOCAL=true in .env.
  ollama:
    profiles: [ollama]
    image: ollama/ollama:latest
    restart: unless-stopped
    environment:
      OLLAMA_NO_CLOUD: "1"  # or a cloud model could be reached through this port
      OLLAMA_CONTEXT_LENGTH: "16384"
    volumes:
      - ollama:/root/.ollama

volumes:
  database:
  data:
  context-key:
  models:
  ollama:
