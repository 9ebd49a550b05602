package bucketlifecycle

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

type jsonObject = map[string]any

// upgradeFromVersion0 reads the state of the official provider's older SDK. It
// wrote some numbers as strings, and an empty value wherever one was unset.
func upgradeFromVersion0(saved []byte, stateType tftypes.Type) (tftypes.Value, error) {
	var state jsonObject
	decoder := json.NewDecoder(bytes.NewReader(saved))
	decoder.UseNumber()
	if err := decoder.Decode(&state); err != nil {
		return tftypes.Value{}, err
	}
	if rules, _ := state["rule"].([]any); state == nil || len(jsonBlocks(state, "rule")) != len(rules) {
		return tftypes.Value{}, errors.New("the resource or one of its rules is not an object")
	}
	for _, rule := range jsonBlocks(state, "rule") {
		upgradeFilter(rule)
		for _, block := range jsonBlocks(rule, "expiration") {
			nullIf(block, "date", "")
		}
		for _, block := range jsonBlocks(rule, "transition") {
			nullIf(block, "date", "")
			if block["date"] == nil && block["days"] == nil {
				block["days"] = 0
			}
		}
		for _, block := range jsonBlocks(rule, abortName) {
			nullIf(block, "days_after_initiation", json.Number("0"))
		}
		for _, block := range append(jsonBlocks(rule, noncurrentExpirationName), jsonBlocks(rule, noncurrentTransitionName)...) {
			nullIf(block, newerName, "")
			nullIf(block, newerName, "0")
		}
	}
	upgraded, err := json.Marshal(state)
	if err != nil {
		return tftypes.Value{}, err
	}
	// This reads a number from a string too, and takes what is missing for null.
	return tftypes.ValueFromJSONWithOpts(upgraded, stateType, tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true})
}

func upgradeFilter(rule jsonObject) {
	for _, filter := range jsonBlocks(rule, "filter") {
		// A rule with no filter was stored with one of empty strings, where a
		// `filter {}` has nulls.
		if filter["prefix"] == "" && filter[aboveName] == "" && filter[belowName] == "" && len(jsonBlocks(filter, "and"))+len(jsonBlocks(filter, "tag")) == 0 {
			rule["filter"] = []any{}
		}
		nullIf(filter, aboveName, "")
		nullIf(filter, belowName, "")
		for _, and := range jsonBlocks(filter, "and") {
			if tags, ok := and["tags"].(jsonObject); ok && len(tags) == 0 {
				and["tags"] = nil
			}
		}
	}
}

func jsonBlocks(parent jsonObject, name string) []jsonObject {
	list, _ := parent[name].([]any)
	var blocks []jsonObject
	for _, element := range list {
		if block, ok := element.(jsonObject); ok {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func nullIf[T comparable](block jsonObject, name string, unset T) {
	if value, ok := block[name].(T); ok && value == unset {
		block[name] = nil
	}
}
