// Command culprit names the step that made an AI agent's run fail, from its OpenTelemetry trace.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/culprit/culprit/internal/display"
)

func main() {
	os.Exit(execute(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// exitStatus ends a command that has already said why.
type exitStatus int

const (
	exitVerdict exitStatus = 1 // a verdict matched --fail-on, or a figure broke --floors
	exitTrouble exitStatus = 2 // bad usage, or input that could not be read
)

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "culprit",
		Short:         "Name the step that made an AI agent's run fail, from its OpenTelemetry trace",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		root.Version = info.Main.Version
	}
	addGroup(root, "Find the cause:", newDiagnoseCommand(), newStepsCommand(), newBackfillCommand())
	addGroup(root, "Fix it:", newMemoryCommand(), newReplayCommand(), newMCPCommand())
	addGroup(root, "Study many runs:", newLandscapeCommand(), newEvalCommand())
	return root
}

func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	var status exitStatus
	if err != nil && !errors.As(err, &status) {
		complain(stderr, err)
		status = exitTrouble
	}
	return int(status)
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

func complain(stderr io.Writer, err error) {
	fmt.Fprintln(stderr, "culprit:", display.Printable(err.Error()))
}
