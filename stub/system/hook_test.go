package system

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// TestMain lets the test binary stand in for a hook.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "act" {
		os.Exit(act(os.Args[2], os.Args[3:]))
	}
	os.Exit(m.Run())
}

func act(part string, args []string) int {
	switch part {
	case "echo":
		dir, _ := os.Getwd()
		fmt.Printf("in %s with %q\n", dir, args)
	case "exit":
		fmt.Fprintln(os.Stderr, "last words")
		code, _ := strconv.Atoi(args[0])
		return code
	case "spawn":
		self, _ := os.Executable()
		child := exec.Command(self, "act", "serve", args[0])
		child.Stdout = os.Stdout
		detach(child)
		if child.Start() != nil {
			return 1
		}
		if args[1] == "wait" {
			_ = child.Wait()
		}
	case "serve":
		return serve(args[0])
	}
	return 0
}

// serve prints and echoes a byte, so that a test can tell whether it lives.
func serve(address string) int {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return 1
	}
	b := []byte{0}
	if _, err = conn.Read(b); err == nil {
		fmt.Println("still here")
		_, _ = conn.Write(b)
	}
	return 0
}

type hookRig struct {
	*testing.T
	dir, log string
}

func newHookRig(t *testing.T) *hookRig {
	r := &hookRig{T: t, dir: filepath.Join(tempDir(t), oddFolder)}
	self, err := os.Executable()
	must(t, err)
	put(t, r.program(), read(t, self))
	must(t, os.Chmod(r.program(), 0o755))
	return r
}

func (r *hookRig) program() string { return filepath.Join(r.dir, "bin", "hook.exe") }

func (r *hookRig) run(ctx context.Context, hook manifest.Hook, args ...string) (bool, error) {
	if hook.Run == nil {
		hook.Run = append([]string{"bin/hook.exe", "act"}, args...)
	}
	s := New(func(format string, a ...any) { r.log += fmt.Sprintf(format, a...) + "\n" })
	return s.Run(ctx, hook, manifest.Placeholders{Dir: r.dir, Name: oddName})
}

func (r *hookRig) logged(text string) {
	r.Helper()
	if !strings.Contains(r.log, text) {
		r.Errorf("the log lacks %s:\n%s", text, r.log)
	}
}

// listen returns an address for serve, and a function that waits for it to call.
func (r *hookRig) listen() (string, func() net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(r, err)
	r.Cleanup(func() { must(r, listener.Close()) })
	must(r, listener.(*net.TCPListener).SetDeadline(time.Now().Add(time.Minute)))
	return listener.Addr().String(), func() net.Conn {
		conn, err := listener.Accept()
		must(r, err)
		return conn
	}
}

// lives asks a server to answer, and waits for it to end.
func lives(conn net.Conn) bool {
	defer conn.Close()
	_, _ = conn.Write([]byte{1})
	n, _ := conn.Read([]byte{0})
	_, _ = conn.Read([]byte{0})
	return n == 1
}

func TestHookArgumentsStayText(t *testing.T) {
	r := newHookRig(t)
	_, err := r.run(t.Context(), manifest.Hook{}, "echo", "{name}", "", `$HOME %PATH% \`, "{dir}")
	must(t, err)
	r.logged(fmt.Sprintf("| in %s with %q", r.dir, []string{oddName, "", `$HOME %PATH% \`, r.dir}))
}

func TestHookExitCodes(t *testing.T) {
	r := newHookRig(t)
	hook := manifest.Hook{OK: []int{0, 2}, Restart: []int{3}}
	for code, want := range map[string]bool{"2": false, "3": true} {
		if restart, err := r.run(t.Context(), hook, "exit", code); err != nil || restart != want {
			t.Errorf("code %s gave %v, %v", code, restart, err)
		}
	}
	_, err := r.run(t.Context(), hook, "exit", "4")
	wantError(t, err, "ended with exit status 4: last words")
	_, err = r.run(t.Context(), manifest.Hook{Run: []string{"bin/missing"}})
	wantError(t, err, "bin/missing: ")
}

func TestHookTimeLimit(t *testing.T) {
	r := newHookRig(t)
	address, _ := r.listen()
	_, err := r.run(t.Context(), manifest.Hook{Timeout: 1}, "serve", address)
	wantError(t, err, "time limit of 1 s")
}

func TestStoppingAHookEndsItsChildren(t *testing.T) {
	r := newHookRig(t)
	address, accept := r.listen()
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := r.run(ctx, manifest.Hook{}, "spawn", address, "wait")
		done <- err
	}()
	child := accept()
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) || lives(child) {
		t.Errorf("the child lives, or the error is wrong: %v", err)
	}
}

func TestHookMayLeaveADaemon(t *testing.T) {
	r := newHookRig(t)
	address, accept := r.listen()
	_, err := r.run(t.Context(), manifest.Hook{}, "spawn", address, "leave")
	must(t, err)
	if !lives(accept()) {
		t.Error("the daemon died with the hook")
	}
}
