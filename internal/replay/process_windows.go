package replay

import (
	"os/exec"
	"strconv"
	"syscall"
)

func shell(script string) []string { return []string{"cmd", "/s", "/c", script} }

// isolate ends the command's whole tree, while the command itself is still there to find it by.
func isolate(cmd *exec.Cmd) (killAll func() error) {
	if args := cmd.Args; len(args) == 4 && args[0] == "cmd" && args[1] == "/s" {
		// cmd does not understand the escapes that Go would add.
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /s /c "` + args[3] + `"`}
	}
	cmd.Cancel = func() error { return exec.Command("taskkill", "/t", "/f", "/pid", strconv.Itoa(cmd.Process.Pid)).Run() }
	// Once it has ended, its id may be another program's.
	return func() error { return nil }
}
