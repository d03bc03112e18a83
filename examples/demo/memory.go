package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/culprit/culprit/internal/report"
)

const memoryConfig = `yaml:{
  extensions: {root_cause_memory: {endpoint: "%s", database: "${env:DEMO_DIR}/culprit.db"}},
  processors: {root_cause: {memory: root_cause_memory}},
  service: {extensions: [file_storage, root_cause_memory]}}`

// demoMemory shows a failure with no advice, two outcomes being recorded, and the next failure being told the fix.
func demoMemory(binary string, out io.Writer) error {
	address := freeAddress()
	return withCollector(binary, []string{"--config", fmt.Sprintf(memoryConfig, address)}, func(ctx context.Context, c *collector) error {
		printer := report.NewPrinter(out, report.WantsColour(out))
		fail := func(title, day string) (problem string, err error) {
			verdicts, err := c.diagnose(ctx, script{title, []part{findAda, book(day), say("Sorry, I could not book the call.")}})
			if err != nil {
				return "", err
			}
			fmt.Fprintf(out, "# %s\n", title)
			printer.Verdict(&verdicts[0], nil)
			return verdicts[0].Problem, nil
		}

		problem, err := fail("A failure that nobody has seen before", "Friday")
		if err != nil {
			return err
		}
		fmt.Fprintln(out, "# The engineer on call asks, tries two fixes and records how they went")
		for _, request := range [][3]string{
			{http.MethodGet, "recommendation", ""},
			{http.MethodPost, "attempts", `{"fix": "retry the call", "outcome": "failed"}`},
			{http.MethodPost, "attempts", `{"fix": "put today's date in the prompt", "outcome": "success"}`},
		} {
			if err := call(ctx, out, request[0], "http://"+address+"/api/v1/problems/"+problem+"/"+request[1], request[2]); err != nil {
				return err
			}
		}
		fmt.Fprintln(out)
		_, err = fail("The same mistake comes back, with another day", "Tuesday")
		return err
	})
}

func call(ctx context.Context, out io.Writer, method, url, body string) error {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var reply struct{ Summary, Error string }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return err
	}
	if reply.Error != "" {
		return fmt.Errorf("%s %s: %s", method, url, reply.Error)
	}
	fmt.Fprintf(out, "%s\n  %s\n", strings.TrimSpace(method+" "+request.URL.Path+" "+body), strings.TrimSpace(response.Status+" "+reply.Summary))
	return nil
}
