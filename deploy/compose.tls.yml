# TLS on both public ports. NEXTQ_TLS_DIR is a folder with tls.crt and tls.key, which user 10001 can read.
# Turn it on in .env, so that no later `docker compose up` leaves it out:
#   COMPOSE_FILE=docker-compose.yml:deploy/compose.tls.yml
#   NEXTQ_TLS_DIR=/etc/nextq/tls
x-tls: &tls
  NEXTQ_TLS_CERT: /tls/tls.crt
  NEXTQ_TLS_KEY: /tls/tls.key

x-certificate: &certificate ["${NEXTQ_TLS_DIR:?Name the folder that holds tls.crt and tls.key}:/tls:ro"]

# Port 7477 takes the suite's own calls without TLS. It is not published.
services:
  orchestrator:
    environment: {<<: *tls, NEXTQ_URL: "127.0.0.1:7477"}
    volumes: *certificate
  web:
    environment: *tls
    volumes: *certificate
  samples:
    environment: {NEXTQ_URL: "orchestrator:7477"}
