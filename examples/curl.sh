#!/bin/sh
# Drives a page with curl on POST /rpc. jq builds the JSON, so that any text is safe in it.
#   TABWIRE_TOKEN=... sh examples/curl.sh URL_OF_shop.html
set -eu
endpoint=$(printf %s "${TABWIRE_URL:-ws://127.0.0.1:9777/rpc}" | sed 's/^ws/http/')

: "${TABWIRE_TOKEN:?Set it to the token of the gateway.}"

# call METHOD PARAMS FILTER
call() {
  request=$(jq -n --arg method "$1" --argjson params "$2" '{jsonrpc: "2.0", id: 1, $method, $params}')
  reply=$(curl -fsS -H "Authorization: Bearer $TABWIRE_TOKEN" --data-binary "$request" "$endpoint?client=curl") || return
  printf %s "$reply" | jq -r "if .error then error(.error.message) else .result | $3 end"
}

tab=$(call session.open '{"name": "curl"}' .tab)
call tab.run "$(jq -n --arg tab "$tab" --arg url "$1" '{$tab, steps: [
  {method: "page.navigate", params: {$url}},
  {method: "input.fill", params: {selector: "[name=city]", value: "Oslo"}},
  {method: "input.click", params: {selector: "button", settle: true}}
]}')" '.results[-1].changes'
call session.close '{"session": "curl"}' empty
