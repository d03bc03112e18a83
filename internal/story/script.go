package story

import (
	"fmt"
	"strings"
	"time"
)

// Script is a run told as text, with what its verdict should be:
//
//	== a name -> failed tool_error
//	user Where is parcel P-12?
//	*call get_parcel {"id":"P-12"} => {"error":"database is down"}
//	say Sorry, I cannot tell.
//
// The other lines are system, offer (a tool and its schema), ask, also (a call in parallel with the last), throw,
// retrieve, wait and crash. An indented line continues the one above, and a star marks a step that may be blamed.
type Script struct {
	*Story
	Name, Want string
	// Culprits are the ids of the starred lines' spans.
	Culprits []string
}

// Scripts reads a file of scripts. What stands before the first is a comment.
func Scripts(file string) ([]Script, error) {
	var scripts []Script
	for _, told := range strings.Split("\n"+file, "\n== ")[1:] {
		lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(told), "\n  ", "\x00"), "\n")
		script := Script{Story: New("")}
		script.history = nil
		script.Name, script.Want, _ = strings.Cut(lines[0], " -> ")
		for _, line := range lines[1:] {
			line, starred := strings.CutPrefix(strings.ReplaceAll(line, "\x00", "\n"), "*")
			before := script.spans.Len()
			if err := script.tell(line); err != nil {
				return nil, fmt.Errorf("%s: %w", script.Name, err)
			}
			for i := before; starred && i < script.spans.Len(); i++ {
				script.Culprits = append(script.Culprits, script.spans.At(i).SpanID().String())
			}
		}
		scripts = append(scripts, script)
	}
	return scripts, nil
}

func (s *Story) tell(line string) error {
	verb, rest, _ := strings.Cut(line, " ")
	request, result, _ := strings.Cut(rest, " => ")
	tool, arguments, _ := strings.Cut(request, " ")
	switch verb {
	case "system":
		s.System(rest)
	case "offer":
		s.Offer(tool, arguments)
	case "user":
		s.User(rest)
	case "say":
		s.Say(rest)
	case "ask":
		s.Ask(tool, arguments)
	case "call":
		s.Call(tool, arguments, result)
	case "also":
		s.Also(tool, arguments, result)
	case "throw":
		s.Throw(tool, arguments, result)
	case "retrieve":
		s.Retrieve(request, result)
	case "crash":
		s.Crashes(rest)
	case "wait":
		pause, err := time.ParseDuration(rest)
		s.Wait(pause)
		return err
	default:
		return fmt.Errorf("a line begins with %q", verb)
	}
	return nil
}
