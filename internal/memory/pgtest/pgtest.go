//go:build unix

// Package pgtest runs a real PostgreSQL server for a test, on loopback.
package pgtest

import (
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // Registers the driver.
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/collectortest"
)

// Server keeps its data and its port through Stop and Start.
type Server struct {
	tb                testing.TB
	bin, dir, address string
	owner             *syscall.Credential
	running           bool
	databases         atomic.Int32
}

// Start starts a server that ends with the test.
func Start(tb testing.TB) *Server {
	s := &Server{tb: tb, bin: findPrograms(tb), address: collectortest.FreeAddress(tb)}
	var err error
	s.dir, err = os.MkdirTemp("", "culprit-postgres") // The test's own folder is closed to other users.
	require.NoError(tb, err)
	tb.Cleanup(func() {
		s.Stop()
		require.NoError(tb, os.RemoveAll(s.dir))
	})
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		nobody, err := user.Lookup("nobody")
		require.NoError(tb, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		require.NoError(tb, os.Chown(s.dir, uid, gid))
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	s.run("initdb", "--username=culprit", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
	s.Start()
	return s
}

func findPrograms(tb testing.TB) string {
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return filepath.Dir(debian[len(debian)-1])
	}
	initdb, err := exec.LookPath("initdb")
	require.NoError(tb, err, "run scripts/install-servers.sh postgresql")
	return filepath.Dir(initdb)
}

func (s *Server) run(program string, args ...string) {
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "PGDATA="+filepath.Join(s.dir, "data"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner}
	output, err := cmd.CombinedOutput()
	require.NoError(s.tb, err, "%s", output)
}

// Start waits until the server takes connections.
func (s *Server) Start() {
	host, port, _ := net.SplitHostPort(s.address)
	s.run("pg_ctl", "start", "--wait", "--log=log", "-o", fmt.Sprintf("-h %s -p %s -c unix_socket_directories='' -c fsync=off", host, port))
	s.running = true
}

// Stop cuts all connections.
func (s *Server) Stop() {
	if s.running {
		s.running = false
		s.run("pg_ctl", "stop", "--wait", "--mode=fast")
	}
}

// NewDatabase returns the URL of an empty database.
func (s *Server) NewDatabase(tb testing.TB) string {
	url := func(name string) string { return "postgres://culprit@" + s.address + "/" + name + "?sslmode=disable" }
	db, err := sql.Open("pgx", url("postgres"))
	require.NoError(tb, err)
	defer db.Close()
	name := fmt.Sprint("memory", s.databases.Add(1))
	_, err = db.Exec("CREATE DATABASE " + name)
	require.NoError(tb, err)
	return url(name)
}
