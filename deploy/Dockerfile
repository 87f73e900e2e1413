# One Tabwire gateway with Debian's Chromium. See docs/deploying.md.
#   docker build -f deploy/Dockerfile -t tabwire .

FROM node:22-bookworm-slim AS build
WORKDIR /src
COPY . /src
RUN npm ci --include=dev --workspaces=false --ignore-scripts && npm pack

FROM node:22-bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates chromium-headless-shell fonts-liberation && apt-get clean
COPY --from=build /src/tabwire-*.tgz /opt/packed/
RUN npm install --global --prefix /usr/local /opt/packed/tabwire-*.tgz
# A new volume takes the owner of the folder that it is mounted on.
RUN install -d -o node -m 700 /var/lib/tabwire /var/lib/tabwire/profiles

# Chromium runs without its sandbox as root.
USER node
ENV TABWIRE_HOME=/var/lib/tabwire TABWIRE_HOST=0.0.0.0
EXPOSE 9777
# A stop drains.
STOPSIGNAL SIGUSR2
CMD ["tabwire", "serve"]
