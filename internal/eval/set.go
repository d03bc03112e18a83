// Package eval scores verdicts against labels, beside simple baselines.
package eval

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/tracefile"
)

// Set is the runs that one file labels. Sets are scored apart.
type Set struct {
	Name    string
	Samples []*Sample
}

// Sample is a run and its label.
type Sample struct {
	Label
	Run *run.Run
}

const labelsSuffix = ".labels.jsonl"

// labelsFolder reports whether a file of this name labels the traces of its whole folder.
func labelsFolder(name string) bool { return name == "labels.jsonl" || name == "expected.jsonl" }

func isLabels(name string) bool { return labelsFolder(name) || strings.HasSuffix(name, labelsSuffix) }

// Load reads the sets whose label files are among paths, or in folders under them. It tells reading of each.
func Load(paths []string, e *engine.Engine, reading func(set string)) (sets []Set, err error) {
	for _, path := range paths {
		files, err := findLabels(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			set := Set{Name: setName(file)}
			if slices.ContainsFunc(sets, func(other Set) bool { return other.Name == set.Name }) {
				return nil, fmt.Errorf("%s: there is already a set named %s", file, set.Name)
			}
			reading(set.Name)
			if set.Samples, err = loadSamples(file, e); err != nil {
				return nil, err
			}
			sets = append(sets, set)
		}
	}
	return sets, nil
}

func findLabels(root string) ([]string, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	files := []string{root}
	if info.IsDir() {
		if files, err = filesUnder(root); err != nil {
			return nil, err
		}
	}
	if files = slices.DeleteFunc(files, func(path string) bool { return !isLabels(filepath.Base(path)) }); len(files) == 0 {
		return nil, fmt.Errorf("%s: found no labels; put them in labels.jsonl, or in NAME%s beside the traces NAME.*", root, labelsSuffix)
	}
	return files, nil
}

// filesUnder leaves out hidden files and folders.
func filesUnder(dir string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch hidden := path != "." && strings.HasPrefix(filepath.Base(path), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir():
			files = append(files, filepath.Join(dir, path))
		}
		return nil
	})
	return files, err
}

func setName(labels string) string {
	if name := filepath.Base(labels); !labelsFolder(name) {
		return strings.TrimSuffix(name, labelsSuffix)
	}
	if absolute, err := filepath.Abs(labels); err == nil {
		labels = absolute
	}
	return filepath.Base(filepath.Dir(labels))
}

func loadSamples(path string, e *engine.Engine) (samples []*Sample, err error) {
	labels, err := readLabels(path)
	if err != nil {
		return nil, err
	}
	recordings := map[[2]string]map[string]*run.Run{}
	for _, label := range labels {
		key := [2]string{label.File, label.LogsFile}
		if recordings[key] == nil {
			if recordings[key], err = readRuns(path, label, e); err != nil {
				return nil, err
			}
		}
		r := recordings[key][label.TraceID]
		if r == nil {
			return nil, fmt.Errorf("%s:%d: the set's trace files hold no agent run with trace id %s", path, label.line, label.TraceID)
		}
		samples = append(samples, &Sample{label, r})
	}
	return samples, nil
}

func readRuns(labels string, label Label, e *engine.Engine) (map[string]*run.Run, error) {
	files, err := traceFiles(labels, label)
	if err != nil {
		return nil, err
	}
	traces := offline.NewPool(e)
	for batch, err := range tracefile.Read(files, tracefile.Options{}) {
		if err != nil {
			return nil, err
		}
		traces.AddTraces(batch.Traces)
		traces.AddLogs(batch.Logs)
	}
	runs := map[string]*run.Run{}
	for _, result := range traces.Runs() {
		runs[result.Run.TraceID.String()] = result.Run
	}
	return runs, nil
}

func traceFiles(labels string, label Label) (files []string, err error) {
	dir, name := filepath.Dir(labels), filepath.Base(labels)
	if label.File != "" {
		for _, file := range [...]string{label.File, label.LogsFile} {
			if file != "" {
				files = append(files, filepath.Join(dir, file))
			}
		}
		return files, nil
	}
	if labelsFolder(name) {
		return []string{dir}, nil
	}
	if files, err = filesUnder(dir); err != nil {
		return nil, err
	}
	prefix := filepath.Join(dir, strings.TrimSuffix(name, labelsSuffix)+".")
	files = slices.DeleteFunc(files, func(file string) bool {
		return isLabels(filepath.Base(file)) || !strings.HasPrefix(file, prefix)
	})
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: found no trace file beside it; NAME%s needs traces named NAME.*, such as NAME.otlp.jsonl", labels, labelsSuffix)
	}
	return files, nil
}

// task is the unit that cross-validation keeps together.
func (s *Sample) task() string {
	switch {
	case s.TaskID != nil && s.TaskID != "":
		return fmt.Sprint(s.TaskID)
	case s.Run.Task != "":
		return s.Run.Task
	case s.Run.Conversation != "":
		return s.Run.Conversation
	}
	return s.TraceID
}
