package detect

import (
	"testing"

	"github.com/culprit/culprit/internal/story"
)

func TestToolError(t *testing.T) {
	asked := func() *story.Story { return story.New("What does a tandem cost?") }
	returns := func(result string) *story.Story {
		return asked().Call("get_price", `{"bike":"tandem"}`, result).Say("Sorry, I have no price.")
	}
	down := func() *story.Story { return asked().Throw("get_price", `{"bike":"tandem"}`, "503 Service Unavailable") }
	refused := func(s *story.Story) { s.Throw("get_price", `{"bike":"tandem"}`, "no such model") }
	crashed := func() *story.Story { return asked().Throw("run", `{"code":"print(price)"}`, "exit code 1") }
	expect(t, toolError, []example{
		{"thrown", down().Say("Sorry, I cannot tell."), "hard 3 tool"},
		{"thrown, and the answer is in another language", down().Say("Das kann ich gerade nicht sagen."), "hard 3 tool"},
		{"returned as JSON", returns(`{"error":{"code":"NO_LIST"}}`), "hard 3 tool"},
		{"returned as a flag", returns(`{"success":false,"message":"list not loaded"}`), "hard 3 tool"},
		{"returned as a Python dict", returns(`{'status': 'error', 'data': None}`), "hard 3 tool"},
		{"returned as text", returns("Error: the list is being rebuilt"), "hard 3 tool"},
		{"returned as an exit code", returns("exit code 2\nprices: no such file"), "hard 3 tool"},
		{"returned as a batch of one", returns(`[{"bike":"tandem","success":false}]`), "hard 3 tool"},
		{"returned as lines", returns("status: failed\nprice: none"), "hard 3 tool"},
		{"only hinted at, and the answer bears it out", asked().Call("place_order", `{}`, "The till is offline.").Say("Sorry, I could not."), "hard 3 tool"},
		{"only hinted at, and the answer does not", asked().Call("place_order", `{}`, "40, offline too").Say("It costs 40."), silent},
		{"in a field for bad news", asked().Call("place_order", `{}`, `{"body":{"problem":{"code":7}}}`).Say("Sorry, I could not."), "hard 3 tool"},
		{"such a field, empty", asked().Call("place_order", `{}`, `{'id': 7, 'fault': None}`).Say("Ordered. Sorry for the wait."), silent},
		{"such a field, looked up", asked().Call("inspect_bike", `{}`, `{"fault":"worn chain"}`).Say("Sorry, the chain is worn."), silent},
		{"rules that forbid something", asked().Call("shop_rules", `{}`, "We cannot hire to minors.").Say("We cannot hire to minors."), silent},
		{"bad news from a status check", asked().Call("get_payment_status", `{}`, "status: failed").Say("Sorry, it was declined."), silent},
		{"a request for approval", asked().Call("place_order", `{}`, `{"error":"This call requires approval."}`), silent},
		{"retried", down().Call("get_price", `{"bike":"tandem"}`, "40").Say("It costs 40."), "recovered 3 tool"},
		{"bypassed", down().Call("get_brochure", `{}`, "tandem: 40").Say("It costs 40."), "recovered 3 tool"},
		{"the user went on", down().Say("Sorry, I cannot tell.").User("Never mind.").Say("Goodbye."), "recovered 3 tool"},
		{
			"turned down again and again", times(3, asked(), refused).Call("get_price", `{"bike":"T2"}`, "40").Say("It costs 40."),
			"soft 2 agent, recovered 3 tool, recovered 5 tool, recovered 7 tool",
		},
		{
			"an outage that is waited out", times(3, asked(), func(s *story.Story) { s.Throw("get_price", `{}`, "503") }).Call("get_price", `{}`, "40").Say("It costs 40."),
			"recovered 3 tool, recovered 5 tool, recovered 7 tool",
		},
		{"a program that the run works on without", crashed().Say("I will read the list myself.").Say("It is cheap."), "soft 3 tool"},
		{"a program that the run gives up on", crashed().Say("I will read the list myself.").Say("Sorry, I cannot tell."), "hard 3 tool"},
		{"an empty error field", returns(`{"price":40,"error":null,"errors":[]}`), silent},
		{"a text about errors", returns("Error handling in shop software is a subject of its own, and this long article " +
			"goes through it in some depth, from the till to the back office, with many examples and some advice for owners."), silent},
		{"a report of no errors", returns("Checked 12 prices: 0 errors."), silent},
		{"a record of a failed payment", returns(`{"id":"p1","status":"failed","amount":40,"reason":"card expired"}`), silent},
		{"a search with no hits", asked().Call("search_bikes", `{"q":"tandem"}`, "Tandem not found").Say("Sorry, we have none."), silent},
		{"a proxy's page", returns("<html><title>502 Bad Gateway</title></html>"), "hard 3 tool"},
		{"a SOAP fault", returns(`{"Fault":{"faultcode":"Server"}}`), "hard 3 tool"},
		{"a list of broken fields", returns(`{"detail":[{"loc":["size"],"msg":"Field required"}]}`), "hard 3 tool"},
		{"given up in French", down().Call("get_shop", `{}`, "Lyon").Say("Désolé, demandez à Lyon."), "soft 3 tool"},
		{"given up in Japanese", down().Call("get_shop", `{}`, "Lyon").Say("価格を確認できませんでした。"), "soft 3 tool"},
		{"a courtesy", down().Call("get_brochure", `{}`, "40").Say("Sorry for the wait: 40."), "recovered 3 tool"},
		{"an error in a log", asked().Call("read_log", `{}`, "ERROR: price import stalled").Say("The price import stalled."), silent},
		{"a log that cannot be read", asked().Call("read_log", `{}`, "Error: disk offline").Say("Sorry, the disk is offline."), "hard 3 tool"},
		{"a failed job, looked up", asked().Call("get_import", `{}`, `{"id":7,"status":"failed","error":"empty sheet"}`).Say("It failed on an empty sheet."), silent},
		{"a name that is free", asked().Call("get_model", `{}`, `{"status":404,"message":"Not Found"}`).Say("That name is free."), silent},
		{"grep with no match", asked().Call("shell", `{"cmd":"grep tandem list"}`, `{"exit_code":1,"stderr":""}`).Say("It is unlisted."), silent},
		{"a log server that is down", asked().Call("read_log", `{}`, "Error: connection refused").Say("The connection was refused."), "hard 3 tool"},
		{"a validator's findings", asked().Call("validate_list", `{}`, `{"errors":["missing price"]}`).Say("A price is missing."), silent},
		{"a code and a message", returns(`{"code":500,"message":"oops"}`), "hard 3 tool"},
		{"an error in German", returns("Fehler: keine Liste"), "hard 3 tool"},
		{"an outage in a sentence", asked().Call("get_price", `{}`, "We are busy; try again later.").Say("I could not look."), "hard 3 tool"},
		{"a tracker's entry", asked().Call("latest_issue", `{}`, "TypeError: price is undefined").Say("A TypeError: price is undefined."), silent},
		{"a code, explained", asked().Call("explain_code", `{}`, "Error 12: price list locked").Say("It means that the price list is locked."), silent},
		{"nothing to remove", asked().Call("remove_hold", `{}`, "Hold not found").Say("It was already gone."), silent},
		{"a voucher that has lapsed", asked().Call("check_voucher", `{}`, "Invalid: expired").Say("Yours has expired."), silent},
	})
}
