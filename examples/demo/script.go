package main

import "fmt"

const question = "Book a call with Ada next Friday at 10am."

// script stands in for a model: it lists its replies in one run.
type script struct {
	title   string
	replies []part
}

var scripts = []script{
	{"A healthy run", []part{findAda, book(friday), say("Your call is on March 13 at 10:00. The fee is 184.50 EUR.")}},
	{"The model corrects its mistake", []part{findAda, book("Friday"), book(friday), say("Your call is on March 13 at 10:00.")}},
	{"The model misquotes the fee", []part{findAda, book(friday), say("Your call is on March 13 at 10:00. The fee is 148.50 EUR.")}},
	{`The model writes "Friday"`, []part{findAda, book("Friday"), say("Sorry, I could not book the call.")}},
}

const friday = "2026-03-13T10:00:00Z"

var findAda = part{Type: "tool_call", Name: "find_adviser", Arguments: map[string]string{"name": "Ada"}}

func book(start string) part {
	return part{Type: "tool_call", Name: "create_event", Arguments: map[string]string{"invitee": "ada@advice.example", "start": start}}
}

func say(words string) part { return part{Type: "text", Content: words} }

func scripted(replies []part) func([]message) part {
	return func(history []message) part {
		turn := len(history) / 2
		reply := replies[turn]
		if reply.Type == "tool_call" {
			reply.ID = fmt.Sprint("call_", turn+1)
		}
		return reply
	}
}
