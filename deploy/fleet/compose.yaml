# Two servers behind HAProxy, on PostgreSQL, at this machine's loopback. docs/operations/fleet-deploy.md makes config/.
name: scenecast-fleet

x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-server: &server
  <<: *hardened
  image: localhost/scenecast
  pull_policy: never
  # The image's own has --data-dir.
  entrypoint:
    - scenecast-server
    - --listen=0.0.0.0:7421
    - --web=:8421
    - --metrics=0.0.0.0:7422
    - --store=postgresql://scenecast@database/scenecast
    - --blob-cache=/var/lib/scenecast/blobs
    - --tokens=/etc/scenecast/tokens.json
    - --tls-cert=/etc/server-tls/server.crt
    - --tls-key=/etc/server-tls/server.key
    - --peer-ca=/etc/server-tls/server.crt
  environment:
    PGPASSWORD: ${SCENECAST_DATABASE_PASSWORD:?choose a password for the database}
  volumes:
    - ./config/tokens:/etc/scenecast:ro
    - ./config/server-tls:/etc/server-tls:ro
  depends_on:
    database: {condition: service_healthy}
  stop_grace_period: 30s

services:
  server-a:
    <<: *server
    command: [--advertise=server-a:7421]
  server-b:
    <<: *server
    command: [--advertise=server-b:7421]

  proxy:
    <<: *hardened
    image: haproxy:lts
    command: [haproxy, -f, /etc/scenecast/haproxy.cfg, -f, /etc/scenecast/servers.cfg]
    # As whoever can read the key.
    user: ${SCENECAST_USER:?set it to the UID:GID that owns config/tls}
    environment:
      SCENECAST_BIND: ":7421"
      SCENECAST_WEB_BIND: ":8421"
      SCENECAST_CERT: /etc/scenecast/tls/tls.crt
      SCENECAST_SERVER_CA: /etc/scenecast/server.crt
    ports: ["127.0.0.1:7421:7421", "127.0.0.1:8421:8421"]
    volumes:
      - ../chart/haproxy.cfg:/etc/scenecast/haproxy.cfg:ro
      - ./servers.cfg:/etc/scenecast/servers.cfg:ro
      - ./config/tls:/etc/scenecast/tls:ro
      - ./config/server-tls/server.crt:/etc/scenecast/server.crt:ro
    depends_on: [server-a, server-b]

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: scenecast
      POSTGRES_PASSWORD: ${SCENECAST_DATABASE_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since while it sets itself up it listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=scenecast]
      interval: 1s
      retries: 60
    restart: unless-stopped

volumes:
  database:
