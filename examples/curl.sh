#!/bin/sh
# Drives a page with curl on POST /rpc. jq builds the JSON, so that any text is safe in it.
#   TABWIRE_TOKEN=... sh examples/curl.sh URL_OF_shop.html
set -eu
endpoint=$(printf %s "${TABWIRE_URL:-ws://127.0.0.1:9777/rpc}" | sed 's/^ws/http/')

call() {
  jq -n --arg method "$1" --argjson params "$2" '{jsonrpc: "2.0", id: 1, $method, $params}' |
    curl -sS --fail-with-body -H "Authorization: Bearer $TABWIRE_TOKEN" --data-binary @- "$endpoint?client=curl" |
    jq -e 'if .error then error(.error.message) else .result end'
}

tab=$(call session.open '{"name": "curl"}' | jq -er .tab)
call tab.run "$(jq -n --arg tab "$tab" --arg url "$1" '{$tab, steps: [
  {method: "page.navigate", params: {$url}},
  {method: "input.fill", params: {selector: "[name=city]", value: "Oslo"}},
  {method: "input.click", params: {selector: "button", settle: true}}
]}')" | jq -er '.results[-1].changes'
call session.close '{"session": "curl"}' > /dev/null
