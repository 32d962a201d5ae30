package sign

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stubsmith/stubsmith/builder/stubs"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/scripts/wine"
)

// workshop returns a folder with a throwaway key in it, and an exe elsewhere.
func workshop(t *testing.T) (dir, exe string, unsigned []byte) {
	wine.Need(t, "sh", "openssl", "osslsigncode")
	dir, exe = t.TempDir(), filepath.Join(t.TempDir(), "{out} $(x) & ö.exe")
	run(t, dir, "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
		"-subj", "/CN=Test", "-addext", "extendedKeyUsage=codeSigning", "-keyout", "key.pem", "-out", "cert.pem")
	unsigned, err := stubs.Get(t.Context(), manifest.DefaultTarget)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(exe, unsigned, 0o750); err != nil {
		t.Fatal(err)
	}
	return dir, exe, unsigned
}

func run(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

const tool = "osslsigncode sign -certs cert.pem -key key.pem"

// script returns a command in which $0 is {in} and $1 the first of args.
func script(text string, args ...string) []string {
	return append([]string{"sh", "-c", text, "{in}"}, args...)
}

func TestSignsByCopyAndInPlace(t *testing.T) {
	for name, command := range map[string][]string{
		"copy":     strings.Fields(tool + " -in {in} -out {out}"),
		"in place": script(`test "$1" = '{'out} && `+tool+` -in "$0" -out t && cat t > "$0" && rm t`, "{{out}"),
	} {
		t.Run(name, func(t *testing.T) {
			dir, exe, _ := workshop(t)
			for range 2 {
				if err := File(t.Context(), command, dir, exe); err != nil {
					t.Fatal(err)
				}
				run(t, dir, "osslsigncode", "verify", "-CAfile", "cert.pem", "-in", exe)
			}
			files, _ := os.ReadDir(filepath.Dir(exe))
			if info, err := os.Stat(exe); err != nil || info.Mode() != 0o750 || len(files) != 1 {
				t.Errorf("the folder holds %v, and the exe is %v", files, info)
			}
		})
	}
}

func TestFailuresAreNamedWithoutSecrets(t *testing.T) {
	dir, exe, unsigned := workshop(t)
	t.Setenv("TOKEN", "hunter2 from the environment")
	for want, command := range map[string][]string{
		`needs "{in}"`:              {"tool hunter2 {in}"},
		"was not found":             {"tool hunter2", "{in}"},
		"cannot be started":         {"./key.pem", "hunter2", "{in}"},
		"the file has no signature": script("echo $1", "hunter2"),
		"left no signed file":       script("true", "{out}"),
		"left a damaged file":       script(`echo text > "$1"`, "{out}"),
		"changed more of the file":  script(`cat "$0" key.pem > t && `+tool+` -in t -out "$1"`, "{out}"),
		"failed (exit status 3)":    script(`set -x; echo "$@" "$TOKEN" "${{1#*=}"; exit 3`, "--pin=it's hunter2"),
		"No such file":              strings.Fields("osslsigncode sign -pkcs12 hunter2.p12 -pass hunter2 -in {in} -out {out}"),
	} {
		err := File(t.Context(), command, dir, exe)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("got %v\nwant %q", err, want)
		}
		files, _ := os.ReadDir(filepath.Dir(exe))
		if now, _ := os.ReadFile(exe); !bytes.Equal(now, unsigned) || len(files) != 1 {
			t.Fatalf("%s: the exe changed, or is not alone: %v", want, files)
		}
	}
}

func TestCancelStopsTheTool(t *testing.T) {
	dir, exe, _ := workshop(t)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := File(ctx, script("exec sleep 600"), dir, exe); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestRedact(t *testing.T) {
	command := []string{"tool", "-p", "a'b-c", "pkcs11:pin-value=987", "-kS3cret", "{in}"}
	environ := []string{"KEY=S3cret", "PEM=line one\r\nline two", "E=e"}
	for output, want := range map[string]string{
		"the token is locked":            "the token is locked",
		`ran 'a'\''b-c'`:                 `ran '***'\''***-***'`,
		"wrong PIN 987":                  "wrong PIN ***",
		"xS3cretx":                       "x***x",
		"S\x003\x00c\x00r\x00e\x00t\x00": "***",
		"line two, line one":             "***, ***",
		"Basic dXNlcjpodW50ZXIyaHVudGVy": "Basic ***",
		"S3cret" + strings.Repeat(".", tailSize-9) + "\nend": "end",
	} {
		var kept tail
		if _, err := kept.Write([]byte(output)); err != nil {
			t.Fatal(err)
		}
		if got := redact(kept.String(), command, environ); got != want {
			t.Errorf("%.40q gives %.40q, want %q", output, got, want)
		}
	}
}
