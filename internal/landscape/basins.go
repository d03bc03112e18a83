package landscape

import (
	"cmp"
	"math"
	"slices"
)

// Basin is a region of blocks whose visitors mostly fail.
type Basin struct {
	Blocks []int `json:"blocks"`
	// Escape is the chance of leaving within Params.Horizon moves.
	Escape float64 `json:"escape"`
	// Hold is "very sticky", "sticky" or "loose".
	Hold string `json:"hold"`
}

// Gate is a block beside a basin through which runs got back to success.
type Gate struct {
	Block int `json:"block"`
	// Runs entered a basin and then came here. Uplift is their success rate less that of the others that entered one.
	Runs   int     `json:"runs"`
	Uplift float64 `json:"uplift"`
}

func (b *Block) failureShare() float64 { return float64(b.Failed) / float64(len(b.Visitors)) }

func (l *Landscape) findBasins() {
	const small = 2
	p, failureRate := l.Params, float64(l.Failed())/float64(len(l.Walks))
	taken := make([]bool, len(l.Blocks))
	for _, start := range l.Blocks {
		// Without the comparison, a hard task would be one large basin.
		if share := start.failureShare(); taken[start.ID] || share < p.BasinStart || share <= failureRate || len(start.Visitors) < p.MinVisitors {
			continue
		}
		blocks := []int{start.ID}
		taken[start.ID] = true
		for i := 0; i < len(blocks); i++ {
			for _, other := range l.Adjacent[blocks[i]] {
				if !taken[other] && l.Blocks[other].failureShare() >= p.BasinGrow {
					taken[other], blocks = true, append(blocks, other)
				}
			}
		}
		slices.Sort(blocks)
		basin := Basin{Blocks: blocks, Escape: l.escape(blocks), Hold: "loose"}
		switch {
		case basin.Escape <= p.Sticky/2:
			basin.Hold = "very sticky"
		case basin.Escape <= p.Sticky:
			basin.Hold = "sticky"
		case len(blocks) <= small:
			continue
		}
		l.Basins = append(l.Basins, basin)
	}
}

func (l *Landscape) escape(blocks []int) float64 {
	inside := l.mark(blocks)
	moves, out := 0.0, 0.0
	for _, w := range l.Walks {
		for i := 1; i < len(w.Compact); i++ {
			if inside[w.Compact[i-1]] {
				if moves++; !inside[w.Compact[i]] {
					out++
				}
			}
		}
	}
	if moves == 0 {
		return 0.5
	}
	return 1 - math.Pow(1-out/moves, float64(l.Params.Horizon))
}

func (l *Landscape) mark(blocks []int) []bool {
	marked := make([]bool, len(l.Blocks))
	for _, b := range blocks {
		marked[b] = true
	}
	return marked
}

func (l *Landscape) findGates() {
	if len(l.Basins) == 0 || len(l.On(Core)) == 0 {
		return
	}
	var blocks []int
	for _, basin := range l.Basins {
		blocks = append(blocks, basin.Blocks...)
	}
	inBasin := l.mark(blocks)
	isInBasin, isCore := func(b int) bool { return inBasin[b] }, func(b int) bool { return l.Blocks[b].Side == Core }

	type tally struct{ runs, good float64 }
	var entered tally
	through := make([]tally, len(l.Blocks))
	for _, w := range l.Walks {
		first := slices.IndexFunc(w.Compact, isInBasin)
		if first < 0 {
			continue
		}
		good := 0.0
		if w.Good() {
			good = 1
		}
		entered = tally{entered.runs + 1, entered.good + good}
		for _, b := range slices.Compact(slices.Sorted(slices.Values(w.Compact[first:]))) {
			through[b] = tally{through[b].runs + 1, through[b].good + good}
		}
	}
	_, cut := l.Adjacent.Biconnected()
	for b, t := range through {
		placed := !inBasin[b] && slices.ContainsFunc(l.Adjacent[b], isInBasin) && (isCore(b) || cut[b] || slices.ContainsFunc(l.Adjacent[b], isCore))
		if !placed || int(t.runs) < l.Params.MinVisitors || t.runs == entered.runs {
			continue
		}
		if uplift := t.good/t.runs - (entered.good-t.good)/(entered.runs-t.runs); uplift >= l.Params.GateUplift-negligible {
			l.Gates = append(l.Gates, Gate{Block: b, Runs: int(t.runs), Uplift: uplift})
		}
	}
	slices.SortStableFunc(l.Gates, func(a, b Gate) int { return cmp.Compare(b.Uplift, a.Uplift) })
}
