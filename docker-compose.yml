# `docker compose up` runs the whole suite. `--profile monitoring` adds Prometheus and Grafana.
# docs/operations.md is the manual.
name: nextq

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging:
    driver: local

x-settings: &settings
  NEXTQ_REDIS_URL: unix:///run/redis/redis.sock
  NEXTQ_THREADS: ${NEXTQ_THREADS:-}
  NEXTQ_LOG_LEVEL: ${NEXTQ_LOG_LEVEL:-}

x-service: &service
  <<: *confined
  image: nextq:local
  pull_policy: never
  init: true
  environment: *settings
  # The first service to start makes the keys here.
  volumes: [keys:/data]
  networks: [suite]
  stop_grace_period: 15s

# Each check starts Python, so they are kept apart. Docker checks more often during the start period.
x-health: &health
  interval: 30s
  timeout: 10s
  start_period: 2m

services:
  orchestrator:
    <<: *service
    build:
      context: .
      dockerfile: deploy/Dockerfile
    command: [serve, orchestrator]
    environment:
      <<: *settings
      # For `docker compose exec orchestrator nextq ...`.
      NEXTQ_URL: 127.0.0.1:7470
    ports: ["${NEXTQ_PUBLISH_HOST:-127.0.0.1}:${NEXTQ_PORT:-7470}:7470"]
    volumes: [keys:/data, redis-socket:/run/redis]
    networks: [suite, public]
    healthcheck: {<<: *health, test: [CMD, nextq-health, orchestrator]}
    depends_on:
      redis: {condition: service_healthy}
      retriever: {condition: service_healthy}
      similarity-scorer: {condition: service_healthy}
      reader: {condition: service_healthy}
      reader-failure-classifier: {condition: service_healthy}
      question-generator: {condition: service_healthy}

  retriever:
    <<: *service
    command: [serve, retriever]
    volumes: [keys:/data, redis-socket:/run/redis]
    healthcheck: {<<: *health, test: [CMD, nextq-health, retriever]}
    depends_on:
      redis: {condition: service_healthy}

  similarity-scorer:
    <<: *service
    command: [serve, similarity-scorer]
    healthcheck: {<<: *health, test: [CMD, nextq-health, similarity-scorer]}

  reader:
    <<: *service
    command: [serve, reader]
    healthcheck: {<<: *health, test: [CMD, nextq-health, reader]}

  reader-failure-classifier:
    <<: *service
    command: [serve, reader-failure-classifier]
    healthcheck: {<<: *health, test: [CMD, nextq-health, reader-failure-classifier]}

  question-generator:
    <<: *service
    command: [serve, question-generator]
    # Where services share cores, a quiz turn must get them first.
    cpu_shares: 64
    healthcheck: {<<: *health, test: [CMD, nextq-health, question-generator]}

  web:
    <<: *service
    command: [serve, web]
    environment:
      NEXTQ_LOG_LEVEL: ${NEXTQ_LOG_LEVEL:-}
      NEXTQ_PUBLIC_URL: ${NEXTQ_PUBLIC_URL:-}
      NEXTQ_ALLOWED_ORIGINS: ${NEXTQ_ALLOWED_ORIGINS:-}
    ports: ["${NEXTQ_PUBLISH_HOST:-127.0.0.1}:${NEXTQ_WEB_PORT:-7476}:7476"]
    # It passes on its callers' credentials, and holds no key of its own.
    volumes: []
    networks: [suite, public]
    healthcheck: {<<: *health, test: [CMD, nextq-health, web]}
    depends_on:
      samples: {condition: service_completed_successfully}

  # Runs once, so a sample course that was edited or deleted stays that way.
  samples:
    <<: *service
    restart: "no"
    environment: {NEXTQ_URL: "orchestrator:7470"}
    entrypoint: [sh, -euc]
    command:
      - |
        if [ -e /data/samples-loaded ]; then exit; fi
        export NEXTQ_KEY="$$(head -n 1 /data/teacher.key)"
        cd /usr/local/lib/python3*/site-packages/services/cli/samples
        nextq import computing-en.csv --course sample
        nextq import computing-ko.csv --course sample-ko
        touch /data/samples-loaded
    depends_on:
      orchestrator: {condition: service_healthy}

  # Redis has no network at all. Only the two services that mount its socket can reach it.
  redis:
    <<: *confined
    image: valkey/valkey:8.1
    user: valkey:10001
    command: >-
      valkey-server --port 0 --unixsocket /run/redis/redis.sock --unixsocketperm 660
      --dir /data --appendonly yes --appendfsync always --save ""
      --maxmemory ${NEXTQ_REDIS_MEMORY:-2gb} --maxmemory-policy noeviction
    volumes: [redis-data:/data, redis-socket:/run/redis]
    network_mode: none
    stop_grace_period: 1m
    healthcheck:
      <<: *health
      interval: 5s
      test: [CMD-SHELL, "valkey-cli -s /run/redis/redis.sock ping | grep -q PONG"]

  prometheus:
    <<: *confined
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:${NEXTQ_PROMETHEUS_PORT:-9090}:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", prometheus-data:/prometheus]
    networks: [suite, public]
    healthcheck: {<<: *health, test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]}

  # It has no accounts, and so no default password. Visitors can only look.
  grafana:
    <<: *confined
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/nextq.json
    ports: ["127.0.0.1:${NEXTQ_GRAFANA_PORT:-3000}:3000"]
    volumes: ["./deploy/grafana:/etc/grafana/provisioning:ro", grafana-data:/var/lib/grafana]
    networks: [public]
    healthcheck: {<<: *health, test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]}

networks:
  suite:
    internal: true
  public:

volumes:
  keys:
  redis-data:
  redis-socket:
    driver_opts: {type: tmpfs, device: tmpfs, o: "size=64k,gid=10001,mode=0770"}
  prometheus-data:
  grafana-data:
