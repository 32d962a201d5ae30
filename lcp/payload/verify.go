package payload

import (
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"slices"
	"sync"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Sums makes the requested files without keeping them, and returns the SHA-256
// of each. One that differs from the manifest's is damage. The request needs no
// Sink.
func (p *Package) Sums(ctx context.Context, request Request) ([]manifest.Sum, error) {
	early := new(earlyPieces)
	hashers, sums := make([]*hasher, len(request.Items)), make([]manifest.Sum, len(request.Items))
	request.Sink = func(i int, again bool) (Output, error) {
		if !again {
			hashers[i] = &hasher{hash: sha256.New(), early: early, done: func(sum manifest.Sum) { sums[i], hashers[i] = sum, nil }}
		}
		return hashers[i], nil
	}
	if err := errors.Join(p.Write(ctx, request), early.close()); err != nil {
		return nil, err
	}
	for i, item := range request.Items {
		if item.File.Sum != nil && !sums[i].Matches(item.File.Sum) {
			return nil, damagef("%s: %s does not match its SHA-256", p.name(), item.File.Path)
		}
	}
	return sums, nil
}

// VerifyParts checks what reading the files does not: that every sidecar is
// there, and the CRC32 of each pack's data section.
func (p *Package) VerifyParts() error {
	components := []string{""}
	if p.Locator != nil {
		for _, s := range p.Locator.Sidecars {
			if !slices.Contains(components, s.Component) {
				components = append(components, s.Component)
			}
		}
	}
	for _, component := range components {
		part, err := p.part(component)
		if err != nil {
			return err
		}
		if err := part.reader.VerifyData(); err != nil {
			return blame(part.name, err)
		}
	}
	return nil
}

// hasher is an Output that hashes its ranges in order.
type hasher struct {
	early *earlyPieces
	done  func(manifest.Sum)

	mu   sync.Mutex
	hash hash.Hash
	next int64
	// waiting holds the ranges that came early, by their offsets.
	waiting map[int64]*io.SectionReader
}

func (h *hasher) WriteAt(p []byte, offset int64) (n int, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if offset != h.next {
		if h.waiting == nil {
			h.waiting = map[int64]*io.SectionReader{}
		}
		h.waiting[offset], err = h.early.keep(p)
		return len(p), err
	}
	h.hash.Write(p)
	h.next += int64(len(p))
	for piece := h.waiting[h.next]; piece != nil; piece = h.waiting[h.next] {
		delete(h.waiting, h.next)
		if err := h.early.drain(h.hash, piece); err != nil {
			return 0, err
		}
		h.next += piece.Size()
	}
	return len(p), nil
}

func (h *hasher) Close() error { return nil }

func (h *hasher) Finish() error {
	h.done(h.hash.Sum(nil))
	return nil
}
