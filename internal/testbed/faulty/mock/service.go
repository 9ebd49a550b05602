package mock

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

// The two service types have the faults of many public reports at once, and a server that knows what its
// values mean. So a test can ask Meaning whether a plan told the truth, and need not ask the mends.
const (
	Service       = "mock_service"
	LegacyService = "mock_legacy_service"
)

// serversTag is the tag that the server adds, where there are any.
const serversTag = "hidden:link"

func services() map[string]resource {
	return map[string]resource{Service: service(false), LegacyService: service(true)}
}

// service has these faults:
//
//   - The server respells zone, ttl, chart and a code that is a boolean. In any other code, case matters.
//   - It adds a key to tags and to settings, and an action if there is none.
//   - It loses enabled = false, and then goes by its default, which is true.
//   - It holds policies and image, but a read returns neither. Zone and image force a replacement.
//   - The arn follows the path, but an update plans the old one.
//   - A read does not return the body, only its hash. Drift shows as an unknown applied_hash.
//
// Every apply sends the whole object, so what it leaves out is gone.
func service(legacy bool) resource {
	path := optional("path", cty.String)
	path.Optional, path.Required = false, true
	action := block("action", schema.List, optional("note", cty.String), block("allow", schema.List),
		block("deny", schema.List))
	action.MaxItems = 1
	noAction := cty.ListVal([]cty.Value{with(action.Nested.Empty(), "note", cty.StringVal(""))})
	tidy := at(map[string]change{
		"zone": lower, "ttl": text(seconds), "code": text(plainCode), "enabled": swap(cty.False, cty.NullVal(cty.Bool)),
		"chart":    text(func(chart string) string { return "version: " + chartVersion(chart) + "\n" }),
		"settings": text(withUID), "tags": withServersTag, "action": swap(action.Empty(), noAction),
	})
	read := func(state, stored cty.Value) cty.Value {
		stored = with(with(stored, "policies", cty.NullVal(cty.List(cty.String))), "image", noText)
		stored = with(stored, "live_hash", digest(stored.GetAttr("body")))
		return with(with(stored, "body", state.GetAttr("body")), "applied_hash", state.GetAttr("applied_hash"))
	}
	return resource{
		schema: object(
			requiredName(), path, action, optional("size", cty.Number), optional("enabled", cty.Bool),
			optional("zone", cty.String), optional("ttl", cty.String), optional("code", cty.String),
			optional("chart", cty.String),
			optional("tags", cty.Map(cty.String)), optional("settings", cty.String),
			optional("policies", cty.List(cty.String)), optional("image", cty.String), optional("body", cty.String),
			block("member", schema.Set, requiredName(), optional("role", cty.String), computed("serial", cty.String)),
			computed("arn", cty.String), computed("live_hash", cty.String), computed("applied_hash", cty.String)),
		legacy: legacy, replacedBy: []string{"zone", "image"}, read: read,
		plan: func(plan *contract.PlanCall) {
			plan.Planned = keepPrior(*plan, "arn")
			if !plan.Prior.IsNull() && !plan.Prior.GetAttr("live_hash").RawEquals(plan.Prior.GetAttr("applied_hash")) {
				plan.Planned = with(with(plan.Planned, "applied_hash", unknownText), "live_hash", unknownText)
			}
		},
		server: func(object cty.Value) cty.Value {
			object = at(map[string]change{"member.role": text(roleARN)})(tidy(object))
			return with(object, "arn", cty.StringVal("arn:"+object.GetAttr("path").AsString()))
		},
		result: func(_, stored cty.Value) cty.Value {
			hash := digest(stored.GetAttr("body"))
			stored = with(with(stored, "live_hash", hash), "applied_hash", hash)
			if legacy {
				return read(stored, stored) // its apply ends with a read
			}
			return stored
		},
	}
}

func seconds(ttl string) string {
	if days, err := strconv.Atoi(strings.TrimSuffix(ttl, "d")); err == nil && strings.HasSuffix(ttl, "d") {
		return strconv.Itoa(days * 24 * 60 * 60)
	}
	if parsed, err := time.ParseDuration(ttl); err == nil {
		return strconv.Itoa(int(parsed.Seconds()))
	}
	return ttl
}

func plainCode(code string) string {
	if strings.EqualFold(code, "true") || strings.EqualFold(code, "false") {
		return strings.ToLower(code)
	}
	return code
}

// chartVersion reads a YAML mapping with one key. The version is text, so 1.10 is not 1.1.
func chartVersion(chart string) string {
	_, version, _ := strings.Cut(chart, ":")
	return strings.Trim(version, " }\n")
}

func roleARN(role string) string { return "role/" + strings.TrimPrefix(role, "role/") }

func editSettings(settings string, edit func(map[string]any)) string {
	var decoded map[string]any
	if json.Unmarshal([]byte(settings), &decoded) != nil || decoded == nil {
		return settings
	}
	edit(decoded)
	return string(must(json.Marshal(decoded)))
}

func withUID(settings string) string {
	return editSettings(settings, func(decoded map[string]any) { decoded["uid"] = "u-1" })
}

func withServersTag(tags cty.Value) cty.Value {
	if tags.IsNull() || !tags.Type().IsMapType() || tags.LengthInt() == 0 {
		return tags
	}
	entries := tags.AsValueMap()
	entries[serversTag] = cty.StringVal("l-1")
	return cty.MapVal(entries)
}

// Meaning returns what the configuration or the stored object of a service means to
// the server, as a text for each setting that has an effect.
func Meaning(object cty.Value) map[string]string {
	meaning := map[string]string{}
	asIs := func(text string) string { return text }
	for name, interpret := range map[string]func(string) string{
		"name": asIs, "path": asIs, "image": asIs, "body": asIs,
		"zone": strings.ToLower, "ttl": seconds, "code": plainCode, "chart": chartVersion,
		"settings": func(settings string) string {
			return editSettings(settings, func(decoded map[string]any) { delete(decoded, "uid") })
		},
	} {
		if value := object.GetAttr(name); !value.IsNull() {
			meaning[name] = interpret(value.AsString())
		}
	}
	if size := object.GetAttr("size"); !size.IsNull() {
		meaning["size"] = size.AsBigFloat().String()
	}
	meaning["enabled"] = strconv.FormatBool(!object.GetAttr("enabled").RawEquals(cty.False))
	each := func(name string, visit func(key, element cty.Value)) {
		if collection := object.GetAttr(name); !collection.IsNull() {
			for key, element := range collection.Elements() {
				visit(key, element)
			}
		}
	}
	each("policies", func(_, policy cty.Value) { meaning["policy "+policy.AsString()] = "attached" })
	each("tags", func(key, tag cty.Value) { meaning["tag "+key.AsString()] = tag.AsString() })
	delete(meaning, "tag "+serversTag)
	each("member", func(_, member cty.Value) {
		// Two entries for one member are a fault, and so mean something else than one.
		key, role := "member "+member.GetAttr("name").AsString(), "no role"
		if given := member.GetAttr("role"); !given.IsNull() {
			role = roleARN(given.AsString())
		}
		if meaning[key] != role {
			meaning[key] += role
		}
	})
	each("action", func(_, action cty.Value) {
		for _, choice := range []string{"allow", "deny"} {
			if action.GetAttr(choice).LengthInt() > 0 {
				meaning["action"] += choice
			}
		}
	})
	return meaning
}
