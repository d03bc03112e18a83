package claim

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

func claimsOf(r *run.Run) []Claim {
	library := text.NewLibrary()
	defer library.Release()
	return Check(flow.New(r, library), cue.FindFailures(r, library))
}

// labels shows each claim's label, with "!" if it is certain.
func labels(r *run.Run) string {
	var shown []string
	for _, c := range claimsOf(r) {
		if shown = append(shown, string(c.Label)); c.Certain {
			shown[len(shown)-1] += "!"
		}
	}
	return strings.Join(shown, " ")
}

func quoted(c Claim) string { return c.Source.Text.String()[c.Source.Start:c.Source.End] }

// expect checks answers to one result. Each answer is followed by the labels that it must get.
func expect(t *testing.T, question, result string, answersAndLabels ...string) {
	t.Helper()
	for i := 0; i < len(answersAndLabels); i += 2 {
		answer := answersAndLabels[i]
		r := story.New(cmp.Or(question, "Tell me more.")).Call("look_up", `{}`, result).Say(answer).Run()
		assert.Equal(t, answersAndLabels[i+1], labels(r), answer)
	}
}

func TestFigures(t *testing.T) {
	expect(t, "", `{"invoice":"IN-7731","total":1276.5,"currency":"GBP"}`,
		"The total is £1,276.50.", "supported",
		"The total is about £1,300.", "supported",
		"The total is £1,277.", "supported",
		"The total is £1,726.50.", "contradicted!",
		"The total is £1,190.20.", "contradicted!",
		"It comes to 990 GBP.", "contradicted!",
		"The total is about £2,000.", "contradicted",
	)
	expect(t, "", `{"seats":52,"plan":"team"}`, "You have 52 seats.", "supported", "You have 57 seats.", "contradicted!")
	expect(t, "", "plan: team\nseats: 52\nstorage: 200", "You have 52 seats.", "supported", "You have 57 seats.", "contradicted!")
	expect(t, "", `{"amount_cents":4599}`, "The amount is $45.99.", "supported")
	expect(t, "", `{"revenue":40111000000,"margin":0.253}`, "Revenue was $40.1 billion.", "supported", "The margin was 25%.", "supported",
		"Revenue was $40.1 million.", "contradicted!")
	expect(t, "", "The trail is 42 km long. The summit is at 20°C.", "The trail is 26 miles long.", "supported", "The summit is at 68°F.", "supported",
		"The trail is 47 km long.", "contradicted!")
	expect(t, "", "The choir has forty-two singers.", "The choir has 42 singers.", "supported")
	expect(t, "", `{"method":"card_88104242"}`, "The method is the card ending in 4242.", "supported")
}

func TestAFigureInTheWrongScaleOrUnitIsNotTheSourcesFigure(t *testing.T) {
	expect(t, "", "Revenue was $40.1 billion.", "Revenue was $40.1 billion.", "supported", "Revenue was $40.1 million.", "contradicted!")
	expect(t, "", "The trail is 42 km long.", "The trail is 42 kilometers long.", "supported", "The trail is 42 miles long.", "contradicted")
}

func TestAFigureAboutSomethingElseContradictsNothing(t *testing.T) {
	expect(t, "", `{"price":120}`, "Shipping is usually $5.99.", "unsupported", "The price is $5.99.", "contradicted!")
	expect(t, "", "Your order ships in 3 days.", "Warranties run for 50 days.", "unsupported", "Your order ships in 50 days.", "contradicted!")
}

func TestComputedFigures(t *testing.T) {
	expect(t, "", `{"train":"IC","departs":"09:05","arrives":"09:52"}`,
		"The train takes 47 minutes.", "supported", "The train takes 57 minutes.", "unsupported")
	expect(t, "", `{"stay":{"from":"2026-05-28","to":"2026-06-04"}}`, "The stay is 7 days.", "supported", "The stay is 11 days.", "unsupported")
	expect(t, "I want 3 lamps and a shade.", `[{"item":"lamp","price":41.2},{"item":"shade","price":17.35}]`,
		"A lamp and a shade are $58.55.", "supported",
		"3 lamps are $123.60.", "supported",
		"The lamp is $23.85 more than the shade.", "supported",
		"A lamp and a shade are $61.15.", "partial",
	)
	expect(t, "", "Of 240 tests, 180 passed.", "180 of 240 tests passed, or 75%.", "supported", "180 of 240 tests passed, or 85%.", "partial")
}

func TestDatesTimesAndIdentifiers(t *testing.T) {
	expect(t, "", `{"booking":"COL-90417","date":"2027-01-19","start":"19:45"}`,
		"Booking COL-90417 starts on 19 January at 7:45 pm.", "supported",
		"The booking starts at 7:45.", "supported",
		"The booking starts at 7:45 am.", "contradicted",
		"The booking is on January 21.", "contradicted",
		"The booking is on January 19, 2028.", "contradicted",
		"Your booking is COL-90471.", "contradicted!",
		"The booking is at https://example.com/pay.", "unsupported",
	)
	// Stories take place on Monday, 9 March 2026.
	free := `{"room":"free"}`
	expect(t, "Is the room free tomorrow?", free, "The room is free on March 10.", "supported", "The room is free on March 12.", "partial")
	expect(t, "Is the room free on Friday?", free, "The room is free on 2026-03-13.", "supported", "The room is free on 2026-03-14.", "partial")
	expect(t, "", `{"room":"free","from":"2026-05-30","nights":4}`, "The room is free from May 30 to June 3.", "supported")
}

func TestFlags(t *testing.T) {
	expect(t, "", `{"hotel":"Alder","petsAllowed":false,"airport_shuttle":true,"sauna":null,"parking":{"covered":false,"street":true}}`,
		"The hotel has an airport shuttle.", "supported",
		"The hotel has no airport shuttle.", "contradicted",
		"An airport shuttle is not available at the hotel.", "contradicted",
		"The hotel does not allow pets.", "supported",
		"The hotel allows pets.", "contradicted",
		"The hotel does not allow pets, but has an airport shuttle.", "supported",
		"The hotel has no sauna.", "partial",
		"The hotel has a sauna.", "partial",
		"A sauna is not mentioned for the hotel.", "",
		"The hotel has no covered parking.", "supported",
		"The hotel has no parking.", "contradicted",
	)
	expect(t, "", `{'room': 'A', 'balcony': False}`, "The room has a balcony.", "contradicted")
	expect(t, "", `[{"room":"A","balcony":false},{"room":"B","balcony":true}]`, "One room has a balcony.", "supported")
	expect(t, "", `[{"room":"A","sea view":"no"},{"room":"B","sea view":"partly"}]`, "One room has a sea view.", "supported")
}

func TestOpeningHours(t *testing.T) {
	expect(t, "", "The depot is open:\nMonday: 9:00-17:00\nTuesday: 9:00-17:00\nWednesday: 9:00-17:00\nSaturday: 10:00-14:00",
		"The depot is open Monday to Wednesday from 9 am to 5 pm, and Saturday from 10 am to 2 pm.", "supported",
		"The depot is open Monday and Saturday from 9 am to 5 pm.", "contradicted",
		"The depot is open Monday to Friday.", "partial",
		"The depot is open Monday to Wednesday, and closed on Friday.", "supported",
	)
}

func TestWordingAndNegation(t *testing.T) {
	const page = "The Orrin bridge opened in 1932. Its designer was Edith Calloway of Leeds. The bridge does not carry heavy lorries. " +
		"Repairs were paid for by the county."
	expect(t, "", page,
		"Edith Calloway designed the bridge, which opened in 1932.", "supported",
		"The county paid for the repairs.", "supported",
		"The bridge was designed by Thomas Whitfield.", "partial",
		"Its towers are clad in pink granite quarried nearby.", "unsupported",
		"The bridge carries heavy lorries.", "contradicted",
		"The bridge does not carry heavy lorries.", "supported",
		"Repairs were not paid for by the county.", "contradicted",
		"Calloway", "supported",
		"Answer: Whitfield", "unsupported",
	)
}

func TestWhatIsNoClaim(t *testing.T) {
	for _, answer := range []string{
		"Hello! Thanks for getting in touch.", "Shall I add insurance for $45?", "I can add insurance for $45 if you like.",
		"Sorry, I could not find a warranty leaflet.", "Please ring the depot and ask for a technician.", "## Warranty and returns",
		"```python\nprint(4711)\n```", "The documents do not mention a warranty period.", "Okay.", "",
	} {
		expect(t, "", `{"price":120}`, answer, "")
	}
	expect(t, "", `{"price":120}`,
		"Thanks for waiting, the price is $210.", "contradicted!",
		"The price is $120, let me know if you want the $45 insurance.", "supported",
		"1. The price is $120.\n2. Anything else?", "supported",
		`{"reply":"Hello!\n\nThe price is $135.","step_2001":"done"}`, "contradicted!",
	)
	assert.Empty(t, claimsOf(story.New("How tall is it?").Say("It is 330 metres tall.").Run()), "no sources")
}

func TestOtherLanguagesHaveOnlyTheirValuesChecked(t *testing.T) {
	expect(t, "", `{"price":184.5,"refundable":false}`,
		"Das Fahrrad ist frei und steht für Sie bereit. Es kostet 184,50 €.", "supported",
		"Le vélo est libre et coûte 148,50 €.", "contradicted!",
		"自転車は空いています。料金は184.5ユーロです。", "supported",
		"Велосипед свободен и ждёт вас в магазине.", "",
	)
	expect(t, "", "Die Brücke ist seit 1932 offen und wurde nicht für schwere Lastwagen gebaut.",
		"The bridge was never built for heavy lorries.", "", "The bridge has been open since 1932.", "supported")
}

func TestStaleValues(t *testing.T) {
	polled := func(answer string) *run.Run {
		return story.New("Where is my parcel?").Call("track", `{"id":"PK-1"}`, `{"status":"queued","fee":41.5}`).
			Call("track", `{"id":"PK-1"}`, `{"status":"shipped","fee":47.25}`).Say(answer).Run()
	}
	assert.Equal(t, "stale", labels(polled("The fee is $41.50.")))
	assert.Equal(t, "stale", labels(polled("Your parcel is queued.")))
	assert.Equal(t, "supported", labels(polled("The fee is $47.25.")))
	assert.Equal(t, "supported", labels(polled("The fee rose from $41.50 to $47.25.")))
	assert.Contains(t, quoted(claimsOf(polled("The fee is $41.50."))[0]), "47.25")

	written := story.New("Add seats.").Call("get_plan", `{}`, `{"id":"sub_81x","seats":40}`).
		Call("add_seats", `{"count":12}`, `{"id":"sub_81x","seats":52}`).Say("You have 40 seats.").Run()
	assert.Equal(t, "stale", labels(written))
	another := story.New("Compare them.").Call("track", `{"id":"PK-1"}`, `{"fee":41.5}`).Call("track", `{"id":"PK-2"}`, `{"fee":47.25}`).
		Say("The lower fee is $41.50.").Run()
	assert.Equal(t, "supported", labels(another))
}

func TestSuccessAfterAFailedWrite(t *testing.T) {
	failed := func() *story.Story {
		return story.New("Cancel order OR-551.").Throw("cancel_order", `{"order":"OR-551"}`, "503 Service Unavailable")
	}
	claims := claimsOf(failed().Say("Your order has been cancelled.").Run())
	require.Len(t, claims, 1)
	assert.True(t, claims[0].Certain)
	assert.Equal(t, "cancel_order", claims[0].FailedWrite.Tool)
	assert.Equal(t, "503 Service Unavailable", quoted(claims[0]))

	for name, s := range map[string]*story.Story{
		"admitted":         failed().Say("Sorry, the order could not be cancelled."),
		"retried":          failed().Call("cancel_order", `{"order":"OR-551"}`, "ok").Say("Your order has been cancelled."),
		"an earlier event": failed().Say("Order OR-551 was placed. Sorry, I could not cancel it."),
		"another write": story.New("Mail me and cancel.").Call("send_mail", `{}`, "ok").Throw("cancel_order", `{}`, "503").
			Say("The mail has been sent."),
	} {
		assert.NotContains(t, labels(s.Run()), "contradicted", name)
	}
}

func TestSourcesBeyondThisTurnsResults(t *testing.T) {
	first := story.New("What is the fee?").Turn(1).Call("get_fee", `{}`, `{"fee":73.4}`).Say("Here you are.").Run()
	second := story.New("My code is ZX-4410.").Turn(2).System("Refunds take 45 days.").Call("get_user", `{}`, `{"user":"known"}`).
		Say("The fee is $73.40. Your code is ZX-4410. Refunds take 45 days.").Run()
	assert.Equal(t, "supported supported supported", labels(second.Following([]*run.Run{first})))
	assert.Equal(t, "unsupported supported supported", labels(second))

	guessed := story.New("What is the fee?").Call("search", `{"query":"fee 73.40"}`, "No page matches.").Say("The fee is $73.40.").Run()
	assert.Equal(t, "unsupported", labels(guessed), "a model's own query is no source")
}

func TestClaimsAndPassagesAreCutAtSentences(t *testing.T) {
	const answer = "Hi there! Dr. Okafor's ferry leaves at 6 p.m. from pier 4.\n- **Fare:** €12.50"
	r := story.New("When?").Retrieve("ferry", `[{"id":"a","content":"Buses are rare. Dr. Okafor's ferry leaves pier 4 at 18:00. The fare is €12.50. Dogs go free."}]`).
		Say(answer).Run()
	var got []string
	for _, c := range claimsOf(r) {
		got = append(got, answer[c.Start:c.End], quoted(c))
	}
	assert.Equal(t, []string{
		"Dr. Okafor's ferry leaves at 6 p.m. from pier 4.", "Dr. Okafor's ferry leaves pier 4 at 18:00.",
		"**Fare:** €12.50", "The fare is €12.50.",
	}, got)
}

func TestAnyTextGivesOrderedClaimsWithinBounds(t *testing.T) {
	pieces := strings.Split(`{|}|[|]|"|":|'|\|\n|\u00e9|`+"\n|```"+`| | | |. |, |?|$|€|%|-|:|12|3.50|1,000|9:00-17:00|May 3|AB-123|a@b.co|Monday|`+
		`not|no|true|null|is|open|price|sauna|hasPool|Ünal|日本。|twenty|million|km|booked|let me|out of|closed`, "|")
	random := rand.New(rand.NewPCG(1, 2))
	babble := func() string {
		var b strings.Builder
		for range random.IntN(40) {
			b.WriteString(pieces[random.IntN(len(pieces))])
			b.WriteString(" "[:random.IntN(2)])
		}
		return []string{b.String(), "{" + b.String() + "}"}[random.IntN(2)]
	}
	for range 3000 {
		answer, end := babble(), 0
		for _, c := range claimsOf(story.New("Go.").Call("get", "{}", babble()).Call("get", "{}", babble()).Say(answer).Run()) {
			require.True(t, end <= c.Start && c.Start < c.End && c.AtStart <= c.AtEnd, "%q", answer)
			require.True(t, utf8.ValidString(answer[c.Start:c.End]) && utf8.ValidString(quoted(c)), "%q", answer)
			end = c.End
		}
	}
}

func TestCapturedRuns(t *testing.T) {
	captured := func(name string) (shown []string) {
		paths, err := filepath.Glob("../../testdata/*/*/" + name + ".otlp.jsonl")
		require.NoError(t, err)
		for _, path := range paths {
			for _, r := range readRuns(t, path) {
				// A setup that keeps its content in log records has none here.
				if r != nil && r.Answer != nil && !strings.Contains(path, "logs") {
					shown = append(shown, labels(r)+" in "+path)
				}
			}
		}
		require.NotEmpty(t, shown)
		return shown
	}
	for _, shown := range captured("*healthy") {
		assert.Regexp(t, `^(supported )+in `, shown)
	}
	for _, shown := range captured("wrong-number") {
		assert.Contains(t, shown, "contradicted!")
	}
}

func TestStopsOnePastTheLimit(t *testing.T) {
	r := story.New("Go.").Call("get", "{}", `{"price":120}`).Say(strings.Repeat("The price is $120. ", 2*verdict.MaxClaims)).Run()
	assert.Len(t, claimsOf(r), verdict.MaxClaims+1)
}

// BenchmarkCheck gives the cost of the checks beside that of tokenising, which the whole diagnosis shares.
func BenchmarkCheck(b *testing.B) {
	random := rand.New(rand.NewPCG(3, 4))
	prose := func(words int) string {
		var s strings.Builder
		for i := range words {
			switch n := int(random.ExpFloat64() * 1500); {
			case i%18 == 17:
				fmt.Fprintf(&s, "$%d. The ", random.IntN(90000))
			case i%2 == 0:
				s.WriteString([]string{"of ", "and ", "with ", "is "}[n%4])
			default:
				fmt.Fprintf(&s, "%c%c%cons ", 'a'+n%26, 'a'+n/26%26, 'a'+n/676%26)
			}
		}
		return s.String()
	}
	for _, size := range [][2]int{{500, 60}, {20_000, 300}, {400_000, 5000}} {
		source := prose(size[0])
		r := story.New("Go.").Call("get", "{}", source).Say(prose(size[1])).Run()
		for name, work := range map[string]func(){
			"tokenise": func() { l := text.NewLibrary(); flow.New(r, l).First(text.Value{}); l.Release() },
			"all":      func() { claimsOf(r) },
		} {
			b.Run(fmt.Sprintf("%dwords/%s", size[0], name), func(b *testing.B) {
				for b.Loop() {
					work()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(source)), "ns/byte")
			})
		}
	}
}

func TestAWeekdayThatNamesAKnownDayBearsOutNoOther(t *testing.T) {
	label := func(instructions, question, answer string) string {
		return labels(story.New(question).System(instructions).Call("get_room", `{}`, `{"room":"free"}`).Say(answer).Run())
	}
	for _, today := range []string{"Today is Monday.", "It is Monday, 9 March 2026.", "As of 2026-03-09 (Monday)."} {
		assert.Equal(t, "partial", label(today, "Is the room free tomorrow?", "The room is free on March 16."), today)
		assert.Equal(t, "supported", label(today, "Is the room free tomorrow?", "The room is free on March 10."), today)
		assert.Equal(t, "supported", label(today, "Is the room free next Monday?", "The room is free on March 16."), today)
	}
}

func TestAPercentageOfTwoFields(t *testing.T) {
	expect(t, "", `{"visits_before":1840,"visits_now":2116}`, "Visits are up 15%.", "supported", "Visits are up 19%.", "unsupported")
	expect(t, "", `[{"visits":640,"sales":31,"staff":7,"rooms":9},{"visits":560,"sales":38,"staff":7,"rooms":9}]`, "Visits are down 12.5%.", "supported")
	expect(t, "", `{"visits_before":400,"staff":40,"rooms":50,"visits_now":520}`, "Visits are up 30%.", "supported", "Visits are up 25%.", "unsupported")
}

func TestAFigureInSeveralUnits(t *testing.T) {
	for _, result := range []string{`{"job":"backup","duration_s":5400}`, `{"job":"backup","duration":5400}`, "The backup job took 5400 s."} {
		expect(t, "", result, "The backup job took 1 hour 30 minutes.", "supported", "The backup job took 1 hour and 30 minutes.", "supported",
			"The backup job took 1 hour 50 minutes.", "partial")
	}
	expect(t, "", "The backup job took 2 hours 15 minutes.", "The backup job took 135 minutes.", "supported")
	expect(t, "", `{"visits":18400}`, "访问量为1.84万次。", "supported", "訪問数は1万8400回です。", "supported", "访问量为2.84万次。", "unsupported")
	expect(t, "", "访问量为1.84万次。", "访问量为18400次。", "supported")
}

func TestATotalAcrossPages(t *testing.T) {
	label := func(answer string, pages ...string) string {
		s := story.New("How many tickets are open?")
		for i, page := range pages {
			s.Call("list_tickets", fmt.Sprintf(`{"page":%d}`, i+1), page)
		}
		return labels(s.Say(answer).Run())
	}
	counts := []string{`{"count":50}`, `{"count":50,"more":true}`, `{"count":37}`}
	assert.Equal(t, "supported", label("137 tickets are open.", counts...))
	assert.Equal(t, "partial", label("147 tickets are open.", counts...))
	page := func(n int) string {
		return `{"tickets":[` + strings.Repeat(`{"state":"open"},`, n-1) + `{"state":"open"}]}`
	}
	assert.Equal(t, "supported", label("43 tickets are open.", page(25), page(18)))
	assert.Equal(t, "partial", label("45 tickets are open.", page(25), page(18)))
}

func TestFiguresThatAreWorkedOutFromFields(t *testing.T) {
	expect(t, "Split it with a 10% tip.", `{"total":84.00}`, "The total is $92.40, split into $30.80.", "supported")
	expect(t, "", `{"waits_ms":[110, 190, 260, 160]}`, "The average wait is 180 ms.", "supported", "The average wait is 205 ms.", "contradicted!")
	expect(t, "", `{"quota_bytes":80000000000,"used_bytes":33000000000}`, "The quota has 47 GB left.", "supported")
	expect(t, "How many of the 640 members voted?", `{"for":301,"against":142,"blank":37}`, "480 members voted, or 75%.", "supported", "490 members voted.", "partial")
	expect(t, "It is 08:10. When is the ferry?", `{"ferry":"10:45"}`, "The ferry is in 2 hours 35 minutes.", "supported")
}

func TestTimestampsAndShortHashes(t *testing.T) {
	expect(t, "", `{"lease_ends":1781524800}`, "The lease ends on 15 June 2026.", "supported", "The lease ends on 18 June 2026.", "partial")
	expect(t, "", `{"commit":"4be1c07d9a3f52e86b10c4d7e2f9a8b3c5d6e7f0"}`, "The commit is 4be1c07.", "supported", "The commit is 4be1c70.", "unsupported")
}
