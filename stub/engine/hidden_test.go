//go:build linux

package engine_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/scripts/treetest"
)

// Only a builder on Windows sees the hidden flag, so the new release is a pack.
func TestAFileThatOnlyBecomesHiddenIsWritten(t *testing.T) {
	var pack bytes.Buffer
	w, err := lcp.NewWriter(&pack, lcp.Header{ID: lcp.ID{1}, Version: "2", EntryCount: 2})
	must(t, err)
	must(t, w.Add(lcp.Entry{Path: "notes", Attributes: lcp.AttrHidden}, strings.NewReader("notes")))
	must(t, w.Add(lcp.Entry{Path: "same"}, strings.NewReader("same")))
	must(t, w.Close())
	v2 := filepath.Join(t.TempDir(), "v2.lcp")
	must(t, os.WriteFile(v2, pack.Bytes(), 0o644))

	v1 := build(t, "1", treetest.Tree{"notes": treetest.File("notes"), "same": treetest.File("same")})
	opt := builder.PatchOptions{Options: options(t, "2"), From: []builder.Source{{Path: v1.Path}}, To: v2,
		LoadProject: func(o project.Overrides) (*project.Project, error) {
			o.Name, o.Target = v1.App.Name, v1.App.Target
			return project.New(o), nil
		}}
	_, err = builder.Patch(t.Context(), opt)
	must(t, err)

	m := newMachine(t)
	m.do(apply(v1.Package))
	for _, run := range []action{apply(open(t, opt.Output)), apply(v1.Package)} {
		if report := m.do(run); !slices.Equal(report.Written, []string{"notes", "uninstall"}) || len(report.Saved) > 0 {
			t.Errorf("going to version %s wrote %q and saved %q", report.To, report.Written, report.Saved)
		}
	}
}
