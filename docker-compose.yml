name: warpboard

x-worker: &worker
  command: ["warpboard", "worker"]
  init: true
  restart: unless-stopped
  depends_on:
    server: {condition: service_healthy}
  healthcheck:
    test: ["CMD-SHELL", "find /data/worker-alive -mmin -1 | grep -q ."]
    interval: 30s
    start_period: 60s

x-worker-environment: &worker-environment
  WARPBOARD_SERVER: http://server:${WARPBOARD_PORT:-8000}
  WARPBOARD_TOKEN_FILE: /secrets/worker/token

services:
  secrets:
    build: .
    command: ["python", "/source/deploy/make_database_password.py", "/secrets/database"]
    network_mode: none
    volumes: ["database-secrets:/secrets/database"]

  db:
    image: postgres:17
    user: postgres
    restart: unless-stopped
    depends_on:
      secrets: {condition: service_completed_successfully}
    environment:
      POSTGRES_USER: warpboard
      POSTGRES_PASSWORD_FILE: /secrets/database/password
    networks: [database]
    volumes: ["database:/var/lib/postgresql/data", "database-secrets:/secrets/database:ro"]
    healthcheck:
      # Over TCP, which stays closed while the first start sets the database up.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "warpboard"]
      interval: 3s
      retries: 40

  server:
    build: .
    # The same port inside and outside, so that the sign-in link in the log works.
    command:
      - warpboard
      - serve
      - --host=0.0.0.0
      - --port=${WARPBOARD_PORT:-8000}
      - --examples
      - --worker-token-file=/secrets/worker/token
    init: true
    restart: unless-stopped
    depends_on:
      db: {condition: service_healthy}
    environment:
      WARPBOARD_DB: postgresql://warpboard@db/warpboard
      PGPASSFILE: /secrets/database/passfile
    networks: [default, database]
    ports: ["${WARPBOARD_BIND:-127.0.0.1}:${WARPBOARD_PORT:-8000}:${WARPBOARD_PORT:-8000}"]
    volumes: ["server:/data", "database-secrets:/secrets/database:ro", "worker-secrets:/secrets/worker"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get('http://127.0.0.1:${WARPBOARD_PORT:-8000}/healthz', trust_env=False).raise_for_status()
      interval: 10s
      start_period: 60s

  cpu-worker:
    <<: *worker
    build:
      context: .
      args: {EXTRAS: ""}
    environment:
      <<: *worker-environment
      WARPBOARD_MACHINE: ${WARPBOARD_MACHINE:-compose}-cpu
    volumes: ["cpu-worker:/data", "worker-secrets:/secrets/worker:ro"]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build:
      context: .
      # A V100 needs WARPBOARD_CUDA=12.
      args: {EXTRAS: "cuda${WARPBOARD_CUDA:-13}"}
    environment:
      <<: *worker-environment
      WARPBOARD_MACHINE: ${WARPBOARD_MACHINE:-compose}-gpu
    volumes: ["gpu-worker:/data", "worker-secrets:/secrets/worker:ro"]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu, compute, utility]}]

networks:
  default:
  database: {internal: true}

volumes:
  cpu-worker:
  database:
  database-secrets:
  gpu-worker:
  server:
  worker-secrets:
