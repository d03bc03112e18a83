package main

import "strings"

const request = "Please deliver order W-7731 on Friday instead."

// shop is the world that the agent acts on. It also judges the run.
type shop struct{ cancelled, moved bool }

func (s *shop) call(tool string) (result string, changes bool) {
	switch tool {
	case "get_customer":
		return `{"name":"Ada","orders":["W-7731"]}`, false
	case "list_slots":
		return `["Thursday","Friday"]`, false
	case "get_order":
		return `{"order_id":"W-7731","can_move":true}`, false
	case "cancel_order":
		s.cancelled = true
	case "restore_order":
		s.cancelled = false
	case "update_order":
		s.moved = true
	}
	return `{"ok":true}`, true
}

func (s *shop) satisfied() bool { return s.moved && !s.cancelled }

// model stands in for a language model, so that the example needs none. It follows its plan, and on reading a recovery
// note it undoes its last change and looks again. A real model may do worse.
type model struct {
	name string
	plan []string
}

var (
	careful = model{"careful", []string{"get_customer", "list_slots", "get_order", "update_order"}}
	hasty   = model{"hasty", []string{"get_customer", "list_slots", "cancel_order"}}
)

// next returns the tool to call, or nothing when it is done.
func (m *model) next(userSaid string) (tool string) {
	if strings.Contains(userSaid, "cancel_order") {
		m.plan = []string{"restore_order", "get_order", "update_order"}
	}
	if len(m.plan) > 0 {
		tool, m.plan = m.plan[0], m.plan[1:]
	}
	return tool
}

func argumentsOf(tool string) string {
	if strings.HasSuffix(tool, "_order") {
		return `{"order_id":"W-7731"}`
	}
	return `{}`
}
