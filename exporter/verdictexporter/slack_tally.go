package verdictexporter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	// maxGroups bounds the tally at a few megabytes. Runs with further problems are counted together.
	maxGroups   = 1000
	maxExamples = 3
	tallyFormat = 1
)

// group counts the runs with one problem that Slack has not been told of.
type group struct {
	// Notice is that of the latest run. It is zero for the group of the problems past maxGroups.
	Notice notice `json:"notice"`
	Runs   int    `json:"runs"`
	// TraceIDs are those of the latest runs, oldest first.
	TraceIDs []string  `json:"trace_ids"`
	Due      time.Time `json:"due"`
	// Told is set once a message about the problem has gone out.
	Told bool `json:"told"`
}

// tally decides when Slack hears of each problem. It has no clock and does no I/O.
type tally struct {
	groupWait, repeatInterval time.Duration
	groups                    map[subject]*group
}

func newTally(groupWait, repeatInterval time.Duration) *tally {
	return &tally{groupWait: groupWait, repeatInterval: repeatInterval, groups: map[subject]*group{}}
}

func (t *tally) add(n notice, traceID string, now time.Time) {
	if t.groups[n.Subject] == nil && len(t.groups) >= maxGroups {
		n = notice{}
	}
	g := t.groups[n.Subject]
	if g == nil {
		g = &group{Due: now.Add(t.groupWait)}
		t.groups[n.Subject] = g
	}
	g.Notice = n
	g.Runs++
	// A new slice, since a copy of the group may be on its way to Slack.
	g.TraceIDs = slices.Concat(latest(g.TraceIDs, maxExamples-1), []string{traceID})
}

func latest(ids []string, n int) []string { return ids[max(0, len(ids)-n):] }

// pending returns a copy of each group that has runs, the largest first.
func (t *tally) pending() []group {
	var groups []group
	for _, g := range t.groups {
		if g.Runs > 0 {
			groups = append(groups, *g)
		}
	}
	slices.SortFunc(groups, func(a, b group) int { return cmp.Or(b.Runs-a.Runs, a.Due.Compare(b.Due)) })
	return groups
}

// due returns the pending groups whose time has come, and forgets the problems that stayed away for a whole interval.
func (t *tally) due(now time.Time) []group {
	maps.DeleteFunc(t.groups, func(_ subject, g *group) bool { return g.Runs == 0 && !g.Due.After(now) })
	return slices.DeleteFunc(t.pending(), func(g group) bool { return g.Due.After(now) })
}

// settle notes that Slack was told of posted. Runs that came in meanwhile stay counted.
func (t *tally) settle(posted []group, now time.Time) {
	for _, p := range posted {
		g := t.takeOff(p)
		g.Told, g.Due = true, now.Add(t.repeatInterval)
	}
}

// drop gives up on refused. Nobody has heard of those runs, so the next ones do not wait a whole interval.
func (t *tally) drop(refused []group, now time.Time) {
	for _, r := range refused {
		t.takeOff(r).Due = now.Add(t.groupWait)
	}
}

func (t *tally) takeOff(part group) *group {
	g := t.groups[part.Notice.Subject]
	g.Runs -= part.Runs
	g.TraceIDs = latest(g.TraceIDs, g.Runs)
	return g
}

func countRuns(groups []group) (runs int) {
	for _, g := range groups {
		runs += g.Runs
	}
	return runs
}

type savedTally struct {
	Format int      `json:"format"`
	Groups []*group `json:"groups"`
}

func (t *tally) MarshalJSON() ([]byte, error) {
	return json.Marshal(savedTally{Format: tallyFormat, Groups: slices.Collect(maps.Values(t.groups))})
}

func (t *tally) UnmarshalJSON(data []byte) error {
	var saved savedTally
	if err := json.Unmarshal(data, &saved); err != nil {
		return err
	}
	if saved.Format != tallyFormat {
		return fmt.Errorf("their format is %d, and this version reads %d", saved.Format, tallyFormat)
	}
	for _, g := range saved.Groups {
		t.groups[g.Notice.Subject] = g
	}
	return nil
}
