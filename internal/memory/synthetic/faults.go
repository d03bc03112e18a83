package synthetic

import "github.com/culprit/culprit/internal/story"

// fault is an invented way to fail. Its runs get their verdicts from the real diagnosis.
type fault struct {
	task, cause string
	// tell gives a run that has the fault, or one that has not.
	tell   func(bad bool) *story.Story
	agents []int
	fixes  []fix
	// outbreak is how many days before the end it begins once more, on its first agent, and stays unfixed.
	outbreak int
}

type fix struct {
	name, kind      string
	chance, minutes float64
}

var agents = [][2]string{
	{"assistant", "scheduler"}, {"assistant", "inbox"}, {"travel", "planner"}, {"support", "refunds"}, {"support", "triage"}, {"sales", "quotes"},
}

var (
	restart     = fix{"Restart the service", "operations", 0.05, 10}
	largerModel = fix{"Switch to a larger model", "model", 0.25, 120}
	backOff     = fix{"Retry with exponential backoff", "code", 0.85, 45}
)

// breaking tells of one call that fails or works.
func breaking(question, tool, arguments, failure, result, answer string) func(bool) *story.Story {
	return func(bad bool) *story.Story {
		if bad {
			return story.New(question).Throw(tool, arguments, failure).Say("Sorry, I could not do that.")
		}
		return story.New(question).Call(tool, arguments, result).Say(answer)
	}
}

var faults = []fault{
	{
		task: "book a call", cause: "The model does not know today's date", agents: []int{0, 1, 2, 4}, outbreak: 4,
		tell: func(bad bool) *story.Story {
			s := story.New("Set up a call with Dana on Friday.").Call("find_contact", `{"name":"Dana"}`, `{"email":"dana@example.com"}`)
			if bad {
				return s.Throw("create_event", `{"with":"dana@example.com","start":"Friday"}`, `start must be an ISO 8601 time, not "Friday"`).
					Say("Your call with Dana is booked for Friday.")
			}
			return s.Call("create_event", `{"with":"dana@example.com","start":"2026-03-13T10:00:00Z"}`, `{"status":"booked"}`).Say("Your call with Dana is booked.")
		},
		fixes: []fix{{"Put today's date and the time format in the prompt", "prompt", 0.9, 25}, largerModel, {"Lower the temperature", "config", 0, 15}},
	},
	{
		task: "find a flight", cause: "Searches take longer than the client waits", agents: []int{2, 0, 5}, outbreak: 2,
		tell:  breaking("Find me a flight to Oslo.", "search_flights", `{"to":"Oslo"}`, "upstream request timed out after 30s", `{"flight":"SK4012"}`, "Flight SK4012 goes to Oslo."),
		fixes: []fix{{"Raise the tool's timeout to 90 s", "config", 0.7, 20}, restart, {"Cache searches for five minutes", "code", 0.5, 180}},
	},
	{
		task: "send a summary", cause: "Bursts pass the provider's rate limit", agents: []int{1, 4, 5, 3},
		tell:  breaking("Email the summary to my team.", "send_email", `{"to":"team"}`, "429 Too Many Requests", `{"status":"sent"}`, "I have sent the summary."),
		fixes: []fix{backOff, restart, {"Ask for a higher quota", "operations", 0.4, 240}},
	},
	{
		task: "quote a price", cause: "The model does the sum itself", agents: []int{5, 3, 2}, outbreak: 6,
		tell: func(bad bool) *story.Story {
			s := story.New("What do three days cost?").Call("get_quote", `{"days":3}`, `{"days":3,"total":184.5,"currency":"EUR"}`)
			if bad {
				return s.Say("Three days cost 148.50 EUR.")
			}
			return s.Say("Three days cost 184.50 EUR.")
		},
		fixes: []fix{{"Tell the model to copy figures from tool results", "prompt", 0.7, 30}, largerModel, {"Lower the temperature", "config", 0.15, 15}},
	},
	{
		task: "track an order", cause: "An empty result reads like a passing error", agents: []int{4, 3, 1},
		tell: func(bad bool) *story.Story {
			s := story.New("Where is my lamp?")
			if !bad {
				return s.Call("list_orders", `{"item":"lamp"}`, `{"status":"shipped"}`).Say("Your lamp has shipped.")
			}
			for range 4 {
				s.Call("list_orders", `{"item":"lamp"}`, `{"orders":[]}`)
			}
			return s.Say("Sorry, I was unable to find it.")
		},
		fixes: []fix{{"Make the tool say why it found nothing", "tool", 0.8, 60}, {"Raise the step limit", "config", 0, 10}, largerModel},
	},
	{
		task: "look up a customer", cause: "The CRM drops requests while it deploys", agents: []int{3, 5, 4},
		tell:  breaking("Which plan is Acme on?", "lookup_customer", `{"name":"Acme"}`, "503 Service Unavailable", `{"plan":"Business"}`, "Acme is on the Business plan."),
		fixes: []fix{backOff, restart},
	},
	{
		// Nobody has tried anything on this one, so it has no advice.
		task: "refund an order", agents: []int{3}, outbreak: 1,
		tell: breaking("Please refund my lamp.", "issue_refund", `{"item":"lamp"}`, "403 Forbidden: the token lacks a scope", `{"status":"refunded"}`, "Your lamp is refunded."),
	},
}
