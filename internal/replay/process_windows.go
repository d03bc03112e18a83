package replay

import "os/exec"

func shell(script string) []string { return []string{"cmd", "/c", script} }

// isolate reaches only the command itself.
func isolate(cmd *exec.Cmd) (killAll func() error) { return cmd.Cancel }
