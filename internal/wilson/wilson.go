// Package wilson says how far a rate that was measured on few trials can be trusted.
package wilson

import "math"

// Interval is the 95% Wilson score interval of hits in n trials.
func Interval(hits, n int) (low, high float64) {
	if n == 0 {
		return 0, 1
	}
	const z = 1.959964
	p, trials := float64(hits)/float64(n), float64(n)
	centre, scale := p+z*z/(2*trials), 1+z*z/trials
	margin := z * math.Sqrt(p*(1-p)/trials+z*z/(4*trials*trials))
	return max(0, (centre-margin)/scale), min(1, (centre+margin)/scale)
}
