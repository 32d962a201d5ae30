//go:build dist

package stubs

import (
	"context"
	"embed"
	"fmt"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

//go:embed all:prebuilt
var prebuilt embed.FS

func get(_ context.Context, target manifest.Target) ([]byte, error) {
	stub, err := prebuilt.ReadFile("prebuilt/" + fileName(target))
	if err != nil {
		return nil, fmt.Errorf(`this builder was made without its %s stub: make it with "make dist"`, target)
	}
	return stub, nil
}
