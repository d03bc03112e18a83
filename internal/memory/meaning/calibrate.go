package meaning

import "context"

// unrelated are failures that have nothing in common.
var unrelated = []string{
	"translate text language pair is unsupported", "resize image out of memory", "sync contacts token has expired",
	"print label printer is jammed", "parse resume document is encrypted", "convert currency rate is missing",
	"deploy cluster node pool is empty", "transcribe audio recording is silent",
}

// calibrate sets the least similarity, unless it is set. No one cosine will do: unrelated texts have 0.1 with some models,
// and 0.8 with others. Below this share of the way from there to 1, two errors of one tool pass for the same.
func (x *Index) calibrate(ctx context.Context) error {
	const share = 0.6
	x.mu.RLock()
	isSet := x.least > 0
	x.mu.RUnlock()
	if isSet {
		return nil
	}
	vectors, err := x.vectors(ctx, unrelated)
	if err != nil {
		return err
	}
	var usual float64
	for i, a := range vectors {
		for _, b := range vectors[:i] {
			usual += dot(a, b) / float64(len(vectors)*(len(vectors)-1)/2)
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.least = usual + share*(1-usual)
	return nil
}
