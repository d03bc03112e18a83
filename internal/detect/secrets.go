package detect

import (
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/text"
)

type foundSecret struct {
	flow.Passage
	kind  secret.Kind
	value string
	start int
}

// MaskerOf is the Masker of r's Case, without the rest of the work.
func MaskerOf(r *run.Run) *secret.Masker {
	library := text.NewLibrary()
	defer library.Release()
	c := Case{Graph: flow.New(r, library)}
	c.learnSecrets()
	return new(c.Masker)
}

func (c *Case) learnSecrets() {
	c.Masker.Patterns = c.Run.Private
	for _, p := range c.Passages() {
		for _, span := range secret.Find(c.Doc(p.Text)) {
			value := p.Text.Value[span.Start:span.End]
			if c.Masker.Learn(value, span.Kind) {
				c.secrets = append(c.secrets, foundSecret{p, span.Kind, value, span.Start})
			}
		}
	}
	c.learnEarlierSecrets()
}

// learnEarlierSecrets is for a password that was given in one turn and is repeated, with no label, in another.
func (c *Case) learnEarlierSecrets() {
	if len(c.Run.Earlier) == 0 {
		return
	}
	searched := map[uint64]bool{} // Turns replay each other.
	for _, p := range c.Passages() {
		searched[p.Text.Hash] = true
	}
	for _, turn := range c.Run.Earlier {
		for _, p := range flow.New(turn, c.Library).Passages() {
			if searched[p.Text.Hash] {
				continue
			}
			searched[p.Text.Hash] = true
			for _, span := range secret.Find(c.Doc(p.Text)) {
				c.Masker.Learn(p.Text.Value[span.Start:span.End], span.Kind)
			}
		}
	}
}
