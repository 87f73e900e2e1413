# HAProxy and two Tabwire gateways on one machine. See docs/deploying.md.
#   CONFIG=/etc/tabwire CERT=/etc/ssl/site.pem docker compose -f deploy/compose.yaml up -d
name: tabwire

x-gateway: &gateway
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  # Chromium leaves processes for an init to reap.
  init: true
  stop_grace_period: 30m
  # Docker's seccomp profile lets Chromium's sandbox make its namespaces only where the container has these two.
  # No process gets them: none runs as root, and none may gain privileges.
  cap_drop: [ALL]
  cap_add: [SYS_ADMIN, SYS_CHROOT]
  security_opt: ["no-new-privileges:true"]
  mem_limit: ${GATEWAY_MEMORY:-4g}
  environment:
    TABWIRE_TOKEN_FILE: /etc/tabwire/token
    # Any other flag goes here as its variable, such as TABWIRE_TOKENS: /etc/tabwire/tokens.json.
  volumes:
    # The whole folder, since a mount of one file would not show that file's replacement.
    - ${CONFIG:?Set CONFIG to the folder that holds the file token}:/etc/tabwire:ro
    - profiles:/var/lib/tabwire/profiles

services:
  gateway1:
    <<: *gateway
    networks:
      default: { ipv4_address: 172.30.97.11 }

  gateway2:
    <<: *gateway
    networks:
      default: { ipv4_address: 172.30.97.12 }

  haproxy:
    image: haproxy:2.8
    restart: unless-stopped
    ports: ["${PORT:-443}:8443"]
    environment:
      LISTEN: ":8443"
      CERT: /etc/ssl/site.pem
      GATEWAY_1: 172.30.97.11:9777
      GATEWAY_2: 172.30.97.12:9777
    volumes:
      # The whole folder again: an editor replaces haproxy.cfg, and a reload would read the old one.
      - .:/usr/local/etc/haproxy:ro
      - ${CERT:?Set CERT to a PEM file with the certificate and its key}:/etc/ssl/site.pem:ro

# HAProxy looks a name up only when it starts, so each gateway keeps its address when it is replaced.
networks:
  default:
    ipam:
      config:
        - { subnet: 172.30.97.0/24, ip_range: 172.30.97.128/25 }

volumes:
  profiles:
