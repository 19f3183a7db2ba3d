# One server that needs a token, on this machine's loopback. docs/operations/deploy.md makes config/tokens.json.
name: scenecast

services:
  server:
    image: localhost/scenecast
    pull_policy: never
    command: [--tokens, /etc/scenecast/tokens.json]
    # Set up TLS before you publish it more widely.
    ports: ["127.0.0.1:7421:7421", "127.0.0.1:8421:8421"]
    volumes:
      - data:/var/lib/scenecast
      # The folder and not the file, so that the server sees a file that an editor replaces.
      - ./config:/etc/scenecast:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 30s

volumes:
  data:
