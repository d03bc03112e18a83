package main

import (
	"fmt"
	"strings"
	"time"
)

const toolDefinitions = `[
{"type":"function","name":"find_adviser","parameters":{"type":"object","properties":{"name":{"type":"string"}}}},
{"type":"function","name":"create_event","parameters":{"type":"object","properties":{"invitee":{"type":"string"},"start":{"type":"string"}}}}]`

var tools = map[string]func(arguments map[string]string) (any, error){
	"find_adviser": func(arguments map[string]string) (any, error) {
		return map[string]any{"email": strings.ToLower(arguments["name"]) + "@advice.example"}, nil
	},
	"create_event": func(arguments map[string]string) (any, error) {
		start, err := time.Parse(time.RFC3339, arguments["start"])
		if err != nil {
			return nil, fmt.Errorf("start must be an ISO 8601 time, not '%s'", arguments["start"])
		}
		return map[string]any{"start": start, "fee": 184.5, "currency": "EUR"}, nil
	},
}
