package backfill

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const checkpointFormat = 2

// Checkpoint is a file that says how far an unfinished job came. Losing it costs only time.
type Checkpoint struct {
	path   string
	record checkpointRecord
}

type checkpointRecord struct {
	Format int    `json:"format"`
	Job    string `json:"job"`
	// All from From to Done has been dealt with.
	From time.Time `json:"from"`
	Done time.Time `json:"done"`
	// Turns is when the oldest turn began that later runs may follow.
	Turns time.Time `json:"turns"`
}

// OpenCheckpoint reads the file, if there is one, for a job that wants to begin at from. The job's name is the same
// for two jobs only if one can take over from the other.
func OpenCheckpoint(path, job string, from time.Time) (*Checkpoint, error) {
	c := &Checkpoint{path, checkpointRecord{checkpointFormat, job, from, from, from}}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(data) == 0) {
		return c, nil
	} else if err != nil {
		return nil, err
	}
	var saved checkpointRecord
	if json.Unmarshal(data, &saved) != nil || saved.Format != checkpointFormat {
		return nil, fmt.Errorf("%s is not a backfill's state in format %d; remove it, or name another file", path, checkpointFormat)
	}
	if saved.Job == job && !from.Before(saved.From) && from.Before(saved.Done) {
		c.record = saved
	}
	return c, nil
}

// Start is where the job goes on.
func (c *Checkpoint) Start() time.Time { return c.record.Done }

func (c *Checkpoint) save(done, turns time.Time) error {
	c.record.Done, c.record.Turns = done, turns
	data, err := json.Marshal(c.record)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(c.path), 0o700)
	}
	if err == nil {
		err = os.WriteFile(c.path+".new", append(data, '\n'), 0o600)
	}
	if err == nil {
		err = os.Rename(c.path+".new", c.path)
	}
	if err != nil {
		return fmt.Errorf("saving the backfill's state: %w", err)
	}
	return nil
}

func (c *Checkpoint) remove() error {
	if err := os.Remove(c.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
