package show

import (
	"slices"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
)

// Traces are the runs behind the key sets.
type Traces struct {
	runs    map[string]*run.Run
	maskers map[*run.Run]*secret.Masker
}

// NewTraces indexes runs by trace id.
func NewTraces(runs []*run.Run) *Traces {
	t := &Traces{runs: map[string]*run.Run{}, maskers: map[*run.Run]*secret.Masker{}}
	for _, r := range runs {
		t.runs[r.TraceID.String()] = r
	}
	return t
}

// masker knows the secrets of the whole run, since a step may repeat one without naming it.
func (t *Traces) masker(r *run.Run) *secret.Masker {
	if t.maskers[r] == nil {
		t.maskers[r] = detect.MaskerOf(r)
	}
	return t.maskers[r]
}

// spellings finds the values behind the targets that runs share.
func (t *Traces) spellings(l *landscape.Landscape) landscape.Spellings {
	const longest = 80
	if t == nil {
		return nil
	}
	spellings := landscape.Spellings{}
	unspelled := func(key string) bool {
		channel, value := keys.Split(key)
		_, hash := keys.SplitTarget(value)
		return channel == keys.Target && spellings[hash] == ""
	}
	for _, w := range l.Walks {
		r := t.runs[w.ID]
		for i, step := range w.Steps {
			if !slices.ContainsFunc(w.Sets[i], unspelled) {
				continue
			}
			for _, object := range keys.Objects(r.Steps[step.Number-1], l.Params.Actions) {
				if spellings[object.Hash] == "" {
					// The name may be all that gives a secret away.
					named := object.Name + "=" + object.Value
					spellings[object.Hash] = t.masker(r).Excerpt(named, len(object.Name)+1, len(named), longest)
				}
			}
		}
	}
	return spellings
}

// Example is a step of a block. Without the traces it has keys in place of arguments and result.
type Example struct {
	TraceID   string   `json:"trace_id"`
	Step      int      `json:"step"`
	Tool      string   `json:"tool"`
	Arguments string   `json:"arguments,omitempty"`
	Result    string   `json:"result,omitempty"`
	Keys      keys.Set `json:"-"`
	Cohort    string   `json:"-"`
	Good      bool     `json:"-"`
}

// Examples returns the first step in the block of up to limit runs, failed and good ones in turn.
func (t *Task) Examples(block, limit int) (examples []Example) {
	const longest = 240
	members := t.built.Blocks[block].Members
	var failed, good []landscape.Place
	for i, place := range members {
		switch {
		case i > 0 && place.Walk == members[i-1].Walk:
		case t.built.Walks[place.Walk].Good():
			good = append(good, place)
		default:
			failed = append(failed, place)
		}
	}
	for next, other := failed, good; len(examples) < limit && len(next)+len(other) > 0; next, other = other, next {
		if len(next) == 0 {
			continue
		}
		w := t.built.Walks[next[0].Walk]
		step := w.Steps[next[0].Step]
		e := Example{TraceID: w.ID, Step: step.Number, Tool: step.Keys.First(keys.Tool), Keys: step.Keys, Cohort: w.Cohort, Good: w.Good()}
		if t.traces != nil {
			r := t.traces.runs[w.ID]
			s, masker := r.Steps[step.Number-1], t.traces.masker(r)
			e.Arguments = masker.Quote(s.Arguments.String(), longest)
			for result := range s.Texts {
				e.Result = masker.Quote(result.Value, longest)
				break
			}
		}
		examples, next = append(examples, e), next[1:]
	}
	return examples
}
