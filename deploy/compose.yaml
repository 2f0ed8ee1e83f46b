# A fleet on one machine: see docs/deployment.md. Every published port is on loopback.
name: unabridged

x-unabridged: &unabridged
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      MODELS: ${MODELS:-}
  restart: unless-stopped
  depends_on:
    namespace: {condition: service_completed_successfully}
    minio: {condition: service_healthy}

x-settings: &settings
  TEMPORAL_ADDRESS: temporal:7233
  TEMPORAL_NAMESPACE: documents
  UNABRIDGED_STORE: s3://documents/unabridged
  AWS_ENDPOINT_URL: http://minio:9000
  AWS_ACCESS_KEY_ID: unabridged
  AWS_SECRET_ACCESS_KEY: ${MINIO_PASSWORD:?set it in deploy/.env}

services:
  worker:
    <<: *unabridged
    command: [worker, --host, 0.0.0.0, --port, "9464"]
    environment: *settings
    deploy:
      replicas: 2
      resources:
        # A worker sizes its pool to these.
        limits: {cpus: "${WORKER_CPUS:-2}", memory: "${WORKER_MEMORY:-4g}"}
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9464/readyz"]
      interval: 10s
      start_period: 60s

  service:
    <<: *unabridged
    command: [serve, --host, 0.0.0.0, --port, "3002"]
    environment:
      <<: *settings
      UNABRIDGED_API_KEYS: ${API_KEYS:?set it in deploy/.env}
    ports: ["127.0.0.1:3002:3002"]
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:3002/readyz"]
      interval: 10s
      start_period: 60s

  minio:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: minio
    restart: unless-stopped
    # On a single drive, a folder is a bucket.
    command: [sh, -c, "mkdir -p data/documents && exec minio server data"]
    working_dir: /var/lib/unabridged
    environment:
      MINIO_ROOT_USER: unabridged
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?set it in deploy/.env}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes: ["minio:/var/lib/unabridged"]
    ports: ["127.0.0.1:9000:9000"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9000/minio/health/cluster"]
      interval: 5s
      start_period: 60s

  postgres:
    image: postgres:16
    restart: unless-stopped
    # Each of Temporal's four roles may open 30 connections.
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # By TCP, since at its first start the image runs a passing server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 5s
      start_period: 60s

  schema:
    image: temporalio/admin-tools:1.31.2
    entrypoint: [sh, /schema.sh]
    environment:
      SQL_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["./compose/schema.sh:/schema.sh:ro"]
    depends_on:
      postgres: {condition: service_healthy}

  temporal:
    image: temporalio/server:1.31.2
    restart: unless-stopped
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/config/dynamicconfig/unabridged.yaml
      LOG_LEVEL: warn
      TEMPORAL_VERSION_CHECK_DISABLED: "1"
    volumes: ["./compose/dynamic-config.yaml:/etc/temporal/config/dynamicconfig/unabridged.yaml:ro"]
    ports: ["127.0.0.1:7233:7233"]
    depends_on:
      schema: {condition: service_completed_successfully}

  namespace:
    <<: *unabridged
    restart: "no"
    entrypoint: [sh, /namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: documents
    volumes: ["./namespace.sh:/namespace.sh:ro"]
    depends_on: [temporal]

  temporal-ui:
    image: temporalio/ui:2.52.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: documents
      TEMPORAL_NOTIFY_ON_NEW_VERSION: "false"
    ports: ["127.0.0.1:8233:8080"]
    depends_on: [temporal]

  prometheus:
    image: prom/prometheus:v3.13.2
    profiles: [monitoring]
    restart: unless-stopped
    volumes:
      - ./compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./monitoring/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:13.1.3
    profiles: [monitoring]
    restart: unless-stopped
    environment:
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    volumes:
      - ./compose/grafana-source.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ./compose/grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/unabridged.yaml:ro
      - ./monitoring/dashboard.json:/etc/grafana/dashboards/unabridged.json:ro
    ports: ["127.0.0.1:3000:3000"]

volumes:
  minio:
  postgres:
  prometheus:
