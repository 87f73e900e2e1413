#!/bin/sh
# Writes types.go from the OpenRPC document of a running gateway.
set -eu
endpoint=$(echo "${TABWIRE_URL:-ws://127.0.0.1:9777/rpc}" | sed 's/^ws/http/')

curl -sS --fail-with-body "$endpoint" -H "Authorization: Bearer ${TABWIRE_TOKEN:?Set it to the token of the gateway.}" \
  -H 'Content-Type: application/json' -d '{"jsonrpc": "2.0", "id": 1, "method": "rpc.discover"}' |
  jq -f types.jq |
  go tool go-jsonschema --only-models --package main --output types.go -
