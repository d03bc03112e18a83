package payload

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSharingChangesNothingThatAStoreReturns(t *testing.T) {
	var common Common
	// There are more prompts than slots, and each comes twice in a row.
	for i := range 8 * recentSlots {
		words := fmt.Sprint("Be brief, agent ", i/2)
		prompt := `[{"type":"text","content":"` + words + `"}]`
		tools := `[{"name":"find","description":"` + words + `","parameters":{"type":"object"}}]`
		shared, alone := Store{Common: &common}, Store{}

		assert.Equal(t, words, shared.Instructions(prompt).Value)
		assert.Equal(t, alone.Instructions(prompt), shared.Instructions(prompt))
		assert.Equal(t, alone.Tools(tools), shared.Tools(tools))
		assert.Equal(t, alone.Size(), shared.Size())
		assert.Same(t, shared.Text(words), shared.Instructions(prompt))
		assert.Same(t, shared.Text(words), shared.Tools(tools).Find("find").Description)
	}
}

func TestTheFirstToolOfANameIsFoundAmongMany(t *testing.T) {
	var list []string
	for i := range 200 {
		list = append(list, fmt.Sprintf(`{"name":"tool%d","description":"number %d"}`, i%100, i))
	}
	tools := new(Store).Tools("[" + strings.Join(list, ",") + "]")
	assert.Equal(t, "number 7", tools.Find("tool7").Description.Value)
	assert.Nil(t, tools.Find("tool100"))
}
