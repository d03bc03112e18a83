package memory

import (
	"context"
	"regexp"
	"strings"

	"github.com/culprit/culprit/internal/memory/entity"
)

var problemID = regexp.MustCompile(`^[0-9a-f]{16}$`)

// AnalyzeNamed analyses a problem that is given by its id or described in words.
func (f Fleet) AnalyzeNamed(ctx context.Context, problem, agent string) (Analysis, error) {
	if problemID.MatchString(problem) {
		return f.Recommend(ctx, problem, agent)
	}
	described, err := f.Describe(ctx, problem, "")
	if err != nil {
		return Analysis{}, err
	}
	return f.Analyze(ctx, described, agent)
}

// RecordNamed is Record for a problem that is given by its id or described in words. One in words is stored first.
func (f Fleet) RecordNamed(ctx context.Context, problem string, n NewAttempt) (a entity.Attempt, created bool, err error) {
	switch {
	case problemID.MatchString(problem):
		return f.Record(ctx, problem, n)
	case !strings.Contains(problem, " "):
		return a, false, entity.Errorf(entity.ErrInvalid, "%.80q is neither a problem's id, which has 16 hex digits, nor a description in several words", problem)
	case n.Agent == "":
		return a, false, entity.Errorf(ErrWhichAgent, "a problem described in words needs an agent")
	}
	// A report that would be refused must leave no problem behind.
	c, err := f.cleaner(ctx)
	if err == nil {
		err = c.report(new(n.Report))
	}
	if err != nil {
		return a, false, err
	}
	described, err := c.describe(problem, "")
	if err == nil {
		described, err = f.Report(ctx, described, n.Agent)
	}
	if err != nil {
		return a, false, err
	}
	n.Agent = described.Agents[0]
	return f.Record(ctx, described.ID, n)
}
