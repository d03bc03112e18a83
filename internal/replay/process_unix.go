//go:build unix

package replay

import (
	"os/exec"
	"syscall"
)

func shell(script string) []string { return []string{"sh", "-c", script} }

// isolate gives the command a process group of its own, since agents are often started through a wrapper.
func isolate(cmd *exec.Cmd) (killAll func() error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd.Cancel
}
