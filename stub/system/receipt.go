package system

import (
	"path/filepath"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// readInstall returns another folder's install, unless its receipt is missing or
// not to be trusted, or a run there was cut short.
func (s *System) readInstall(dir string) *engine.Install {
	state := filepath.Join(dir, manifest.StateDir)
	for _, path := range []string{dir, state, filepath.Join(state, "receipt.json")} {
		if s.Trust(path) != nil {
			return nil
		}
	}
	if status := engine.Peek(dir); status.Interrupted == "" {
		return status.Install
	}
	return nil
}
