package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/recommend"
	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/tracefile"
	"github.com/culprit/culprit/internal/verdict"
	"github.com/culprit/culprit/internal/web"
)

// A reply goes into a model's context, and clients cut off a long one, so it is a page at a time.
const verdictsAtOnce, stepsAtOnce, bytesAtOnce, mostUnread = 10, 40, 32 << 10, 10

func (s *server) read(paths []string) (results []offline.Result, unread []string, err error) {
	if len(paths) == 0 || slices.Contains(paths, "-") {
		return nil, nil, errors.New("paths must name trace files or folders; standard input carries the protocol")
	}
	results, lost := offline.NewPool(s.engine).DiagnoseFiles(tracefile.Read(paths, tracefile.Options{}))
	for _, err := range lost[:min(len(lost), mostUnread)] {
		unread = append(unread, err.Error())
	}
	if len(results) == 0 {
		return nil, nil, errors.New(cmp.Or(strings.Join(unread, "; "), "the files hold no run of an agent"))
	}
	return results, unread, nil
}

// pageOf ends a page after so many items, or once what is shown of them passes bytesAtOnce. Next is 0 after the last.
func pageOf[T any](items []T, offset uint, most int, shown func(*T) any) (page []T, next int) {
	page = items[min(offset, uint(len(items))):]
	for i, bytes := 0, 0; i < len(page); i++ {
		if i == most || bytes > bytesAtOnce {
			return page[:i], int(offset) + i
		}
		encoded, _ := json.Marshal(shown(&page[i])) // An error shows when the reply is written.
		bytes += len(encoded)
	}
	return page, 0
}

type diagnoseInput struct {
	Paths  []string `json:"paths" jsonschema:"OTLP, Jaeger or Tempo files, or folders of them"`
	Offset uint     `json:"offset,omitempty" jsonschema:"the next_offset of an earlier reply"`
}

type diagnosed struct {
	verdict.Verdict
	Remembered *remembered `json:"remembered,omitempty"`
}

type remembered struct {
	Summary    string                  `json:"summary"`
	Confidence recommend.Confidence    `json:"confidence"`
	NotChosen  []recommend.Alternative `json:"not_chosen,omitempty"`
}

func (s *server) diagnose(ctx context.Context, in diagnoseInput) (any, error) {
	results, unread, err := s.read(in.Paths)
	if err != nil {
		return nil, err
	}
	reply := struct {
		Outcomes map[verdict.Outcome]int `json:"outcomes"`
		Verdicts []diagnosed             `json:"verdicts"`
		Next     int                     `json:"next_offset,omitempty"`
		Unread   []string                `json:"unread,omitempty"`
		NoMemory string                  `json:"memory_not_asked,omitempty"`
	}{Outcomes: map[verdict.Outcome]int{}, Verdicts: []diagnosed{}, Unread: unread}
	for _, r := range results {
		reply.Outcomes[r.Verdict.Outcome]++
	}
	slices.SortStableFunc(results, func(a, b offline.Result) int { return web.WorstFirst(a.Verdict.Outcome, b.Verdict.Outcome) })
	results, reply.Next = pageOf(results, in.Offset, verdictsAtOnce, func(r *offline.Result) any { return &r.Verdict })
	for _, r := range results {
		reply.Verdicts = append(reply.Verdicts, diagnosed{Verdict: r.Verdict})
	}
	if err := s.withFleet(ctx, func(fleet memory.Fleet) error {
		for i, r := range results {
			if r.Verdict.Problem == "" {
				continue
			}
			analysis, err := fleet.AnalyzeRun(ctx, new(r.Finished()))
			if err != nil {
				return err
			}
			reply.Verdicts[i].Remembered = &remembered{analysis.Summary, analysis.Confidence, analysis.Alternatives}
		}
		return nil
	}); err != nil {
		reply.NoMemory = err.Error()
	}
	return reply, nil
}

type evidenceInput struct {
	TraceID string   `json:"trace_id" jsonschema:"the run's trace id, in hex"`
	Paths   []string `json:"paths,omitempty" jsonschema:"the files that hold the run; leave out for a run in the memory"`
	Offset  uint     `json:"offset,omitempty" jsonschema:"how many steps to skip"`
}

type evidence struct {
	*web.RunView
	Next int `json:"next_offset,omitempty"`
	// Stored is what the memory has of the run. Of most runs it has no steps.
	Stored *memory.RunDetail `json:"stored,omitempty"`
}

func (s *server) evidence(ctx context.Context, in evidenceInput) (_ any, err error) {
	var reply evidence
	if len(in.Paths) > 0 {
		reply.RunView, err = s.viewInFiles(in)
	} else {
		err = s.withFleet(ctx, func(fleet memory.Fleet) error {
			stored, err := fleet.Run(ctx, in.TraceID)
			if reply.Stored = &stored; stored.Example != nil {
				reply.RunView, stored.Example = new(memory.ViewOf(stored.Example)), nil
			}
			return err
		})
	}
	if reply.RunView != nil {
		reply.Steps, reply.Next = pageOf(reply.Steps, in.Offset, stepsAtOnce, func(s *web.Step) any { return s })
	}
	return reply, err
}

func (s *server) viewInFiles(in evidenceInput) (*web.RunView, error) {
	results, _, err := s.read(in.Paths)
	for _, r := range results {
		if strings.EqualFold(r.Verdict.TraceID, strings.TrimSpace(in.TraceID)) {
			return new(web.NewRunView(r.Run, r.Verdict)), nil
		}
	}
	return nil, cmp.Or(err, fmt.Errorf("the files hold no run with trace id %.80q", in.TraceID))
}
