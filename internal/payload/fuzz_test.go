package payload

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func readEveryWay(s *Store, raw string) []string {
	history, _ := s.Transcript(raw)
	s.Tools(raw)
	s.Documents(raw)
	LooksLikeMessages(raw)
	Digest(s.Text(raw))
	return append(append(messages(s.Request(raw).History), messages(history)...),
		describe(s.Reply(raw).Message), s.Result(raw).Content.String(), s.Arguments(raw).String(), s.Schema(raw).String(), s.Instructions(raw).String())
}

// What the store has seen before must never change how a payload reads, or the order of spans would.
func FuzzPayload(f *testing.F) {
	for _, shape := range shapes {
		f.Add(shape.request, shape.request[:len(shape.request)*4/5])
		f.Add(shape.asks[:len(shape.asks)/2], shape.asks)
		f.Add(shape.asks, shape.answers)
	}
	f.Add(`["a",1]`, `["a",12]`)
	f.Add("", strings.Repeat(`[{"content":`, 500))
	f.Fuzz(func(t *testing.T, before, raw string) {
		var fresh, used Store
		readEveryWay(&used, before)
		require.Equal(t, readEveryWay(&fresh, raw), readEveryWay(&used, raw))
	})
}

func FuzzPython(f *testing.F) {
	f.Add(`Call(a=[1, (2.5, None)], b={'c': "d\n\x00"}, e=<Role.USER: 'user'>, f=True)`)
	f.Fuzz(func(t *testing.T, raw string) {
		if value := fromPython(raw); value.Exists() {
			require.True(t, gjson.Valid(value.Raw), value.Raw)
		}
	})
}

func TestAPayloadCutAnywhereKeepsWhatCameBefore(t *testing.T) {
	for _, shape := range shapes {
		question := strings.Index(shape.request, `High tide?"`)
		for end := range len(shape.request) {
			got := readEveryWay(new(Store), shape.request[:end])
			if end > question+200 && shape.name != "printed by Python" {
				require.Contains(t, got, "user: High tide?", "%s cut at %d", shape.name, end)
			}
		}
	}
}
