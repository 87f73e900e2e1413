# The reply to rpc.discover as one JSON Schema: its shared schemas, and an object for each method's params.
# The defaults are left to the gateway, so that an optional field is a pointer and `false` or 0 can be sent.
.result
| (.methods | map({
  key: "\(.name).params",
  value: {
    type: "object",
    properties: .params | map({key: .name, value: (.schema + {description} | del(.default))}) | from_entries,
    required: [.params[] | select(.required).name]
  }
}) | from_entries) as $params
| {type: "object", "$defs": (.components.schemas + $params)}
| (.. | objects | select(has("$ref"))["$ref"]) |= sub("components/schemas"; "$defs")
# Go has no unions, and the generator would keep only the first choice of some.
| walk(if type == "object" and ([.anyOf[]? | select(.type != "null")] | length) > 1 then del(.anyOf) else . end)
