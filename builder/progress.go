// Package builder makes installers, patches and packs, and takes them apart.
package builder

// Progress announces a stage of the work, such as "Compressing", with its size
// in bytes, or zero if that is not known. The function that it returns is told
// of bytes as they are done, from any goroutine. A nil Progress is silent.
type Progress func(stage string, total int64) (advance func(bytes int64))

func (p Progress) start(stage string, total int64) func(int64) {
	if p == nil {
		return func(int64) {}
	}
	return p(stage, total)
}
