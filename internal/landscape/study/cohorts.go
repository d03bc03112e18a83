package study

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/culprit/culprit/internal/landscape"
)

// Agreement says whether cohorts keep their order from one set of tasks to another. Its figures are means over the
// pairs of sets that share at least three cohorts and do not tie them all.
type Agreement struct {
	Pairs    int    `json:"pairs"`
	Kendall  Number `json:"kendall"`
	Spearman Number `json:"spearman"`
}

func agreement(supplies [][]Supply, event func(Supply) Estimate) Agreement {
	const fewestCohorts = 3
	var a Agreement
	for i, first := range supplies {
		for _, second := range supplies[:i] {
			var x, y []float64
			for _, s := range first {
				if j := slices.IndexFunc(second, func(other Supply) bool { return other.Cohort == s.Cohort }); j >= 0 {
					x, y = append(x, float64(event(s).Value)), append(y, float64(event(second[j]).Value))
				}
			}
			if kendall, spearman := rankCorrelations(x, y); len(x) >= fewestCohorts && kendall.Defined() {
				a = Agreement{a.Pairs + 1, a.Kendall + kendall, a.Spearman + spearman}
			}
		}
	}
	return Agreement{a.Pairs, a.Kendall / Number(a.Pairs), a.Spearman / Number(a.Pairs)}
}

// rankCorrelations allows for ties, which gonum's Kendall does not: it is τ-b.
func rankCorrelations(x, y []float64) (kendall, spearman Number) {
	compare := func(values []float64) (signs, ranks []float64) {
		for _, a := range values {
			for _, b := range values {
				signs = append(signs, float64(cmp.Compare(math.Round((a-b)*1e9), 0)))
			}
			ranks = append(ranks, floats.Sum(signs[len(signs)-len(values):]))
		}
		return signs, ranks
	}
	xSigns, xRanks := compare(x)
	ySigns, yRanks := compare(y)
	return Number(stat.Correlation(xSigns, ySigns, nil)), Number(stat.Correlation(xRanks, yRanks, nil))
}

// Fit says how well supply × demand, summed over the events, follows a cohort's success on a set of tasks.
type Fit struct {
	// Cells counts the pairs of a cohort and a set.
	Cells    int    `json:"cells"`
	Pearson  Number `json:"pearson"`
	Spearman Number `json:"spearman"`
}

func fit(sets []Set, supplies [][]Supply) Fit {
	const fewestCells = 3
	var predicted, observed []float64
	for i, set := range sets {
		demands := Demand(set.Landscapes, 0).List()
		for _, s := range supplies[i] {
			sum := Number(0)
			for event, supply := range s.List() {
				sum += supply.Value * demands[event].Value
			}
			predicted, observed = append(predicted, float64(sum)), append(observed, float64(s.Success.Value))
		}
	}
	f := Fit{len(predicted), landscape.Undefined(), landscape.Undefined()}
	if f.Cells >= fewestCells {
		f.Pearson = Number(stat.Correlation(predicted, observed, nil))
		_, f.Spearman = rankCorrelations(predicted, observed)
	}
	return f
}

// Separation says how often a cohort's profile on one task is nearest to its own mean profile on the other tasks.
type Separation struct {
	Profiles int    `json:"profiles"`
	Accuracy Number `json:"accuracy"`
	Chance   Number `json:"chance"`
}

func separation(landscapes []*landscape.Landscape) Separation {
	cohorts := cohortsOf(landscapes)
	profiles := make([]map[string][]float64, len(landscapes))
	sums, tasks := map[string][]float64{}, map[string]float64{}
	for i := range landscapes {
		profiles[i] = map[string][]float64{}
		for _, s := range Supplies(landscapes[i:i+1], 0) {
			cohort, profile := s.Cohort, []float64{float64(s.Access.Value), float64(s.Trap.Value), float64(s.Repair.Value)}
			if profiles[i][cohort] = profile; sums[cohort] == nil {
				sums[cohort] = make([]float64, len(profile))
			}
			floats.Add(sums[cohort], profile)
			tasks[cohort]++
		}
	}
	var s Separation
	for _, here := range profiles {
		elsewhere := map[string][]float64{}
		for _, cohort := range cohorts {
			mean, count := slices.Clone(sums[cohort]), tasks[cohort]
			if here[cohort] != nil {
				floats.Sub(mean, here[cohort])
				count--
			}
			if count > 0 {
				floats.Scale(1/count, mean)
				elsewhere[cohort] = mean
			}
		}
		for _, cohort := range cohorts {
			if here[cohort] != nil && elsewhere[cohort] != nil && len(elsewhere) > 1 {
				s = Separation{s.Profiles + 1, s.Accuracy + credit(here[cohort], cohort, elsewhere), s.Chance + 1/Number(len(elsewhere))}
			}
		}
	}
	return Separation{s.Profiles, s.Accuracy / Number(s.Profiles), s.Chance / Number(s.Profiles)}
}

// credit is 1 if the profile is nearest to its own cohort's, shared out in a tie.
func credit(profile []float64, cohort string, means map[string][]float64) Number {
	const tie = 1e-9
	own, tied := floats.Distance(profile, means[cohort], 2), Number(0)
	for _, mean := range means {
		if distance := floats.Distance(profile, mean, 2); distance < own-tie {
			return 0
		} else if distance <= own+tie {
			tied++
		}
	}
	return 1 / tied
}
