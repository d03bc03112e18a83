package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

// exit is how a command ended.
type exit struct {
	started bool
	status  int
	how     string
	output  tail
}

// String ends with the last line that the command wrote, which is where most programs say what went wrong.
func (e exit) String() string {
	output := strings.TrimSpace(string(e.output))
	if output == "" {
		return e.how
	}
	return e.how + ": " + output[strings.LastIndexByte(output, '\n')+1:]
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const keep = 16 << 10
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-keep):]
	return len(p), nil
}

// execute runs a command until it or ctx ends, and leaves none of its children behind.
func execute(ctx context.Context, command, env []string, input io.Reader) (e exit) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = env, input, &e.output, &e.output, time.Second
	killAll := isolate(cmd)
	if err := cmd.Start(); err != nil {
		return exit{status: -1, how: err.Error()}
	}
	_ = cmd.Wait() // The state says all that the error would.
	_ = killAll()
	e.started, e.status, e.how = true, cmd.ProcessState.ExitCode(), cmd.ProcessState.String()
	if e.status != 0 && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		e.how = fmt.Sprintf("%s at --timeout", e.how)
	}
	return e
}
