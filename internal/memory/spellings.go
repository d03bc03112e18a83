package memory

import "github.com/culprit/culprit/internal/memory/model"

// spellings keeps an import from making a new agent of each way in which people typed one.
type spellings struct {
	exact  map[string]bool
	folded map[[3]string]model.Agent
	// stored is in the order of folds.
	stored []model.Agent
	folds  [][3]string
}

func foldAgent(a model.Agent) [3]string {
	return [3]string{model.FixKey(a.Service), model.FixKey(a.Name), model.FixKey(a.Environment)}
}

func newSpellings(stored []model.Agent) *spellings {
	s := &spellings{exact: map[string]bool{}, folded: map[[3]string]model.Agent{}, stored: stored}
	for _, a := range stored {
		s.exact[a.ID], s.folded[foldAgent(a)], s.folds = true, a, append(s.folds, foldAgent(a))
	}
	return s
}

// resolve prefers the same names, then the only stored agent that has all the names given, then the first spelling.
func (s *spellings) resolve(typed model.Agent) model.Agent {
	if s.exact[model.NewAgent(typed.Service, typed.Name, typed.Environment).ID] {
		return typed
	}
	key := foldAgent(typed)
	if agent, found := s.folded[key]; found {
		return agent
	}
	var matches []model.Agent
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
