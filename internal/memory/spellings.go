package memory

import "github.com/culprit/culprit/internal/memory/entity"

// spellings keeps an import from making a new agent of each way in which people typed one.
type spellings struct {
	exact  map[string]bool
	folded map[[3]string]entity.Agent
	// stored is in the order of folds.
	stored []entity.Agent
	folds  [][3]string
}

func foldAgent(a entity.Agent) [3]string {
	return [3]string{entity.FixKey(a.Service), entity.FixKey(a.Name), entity.FixKey(a.Environment)}
}

func newSpellings(stored []entity.Agent) *spellings {
	s := &spellings{exact: map[string]bool{}, folded: map[[3]string]entity.Agent{}, stored: stored}
	for _, a := range stored {
		s.exact[a.ID], s.folded[foldAgent(a)], s.folds = true, a, append(s.folds, foldAgent(a))
	}
	return s
}

// resolve prefers the same names, then the only stored agent that has all the names given, then the first spelling.
func (s *spellings) resolve(typed entity.Agent) entity.Agent {
	if s.exact[entity.NewAgent(typed.Service, typed.Name, typed.Environment).ID] {
		return typed
	}
	key := foldAgent(typed)
	if agent, found := s.folded[key]; found {
		return agent
	}
	var matches []entity.Agent
	for i, fold := range s.folds {
		fits := func(part int) bool { return key[part] == "" || key[part] == fold[part] }
		if key != [3]string{} && fits(0) && fits(1) && fits(2) {
			matches = append(matches, s.stored[i])
		}
	}
	if s.folded[key] = typed; len(matches) == 1 {
		s.folded[key] = matches[0]
	}
	return s.folded[key]
}
