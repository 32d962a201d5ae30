package block

import (
	"fmt"
	"sync"
	"weak"

	"github.com/klauspost/compress/zstd"
)

func (l Level) speed() zstd.EncoderLevel {
	switch l {
	case Fast:
		return zstd.SpeedDefault
	case Max:
		return zstd.SpeedUltraCompression
	default:
		return zstd.SpeedBestCompression
	}
}

// Cost returns the memory that a job needs to hold size bytes and compress them.
func (l Level) Cost(size int64) Cost {
	window := int64(windowFor(size))
	var encoder int64
	switch l {
	case Fast:
		encoder = 2<<20 + window
	case Max:
		encoder = 2<<20 + min(80<<20, 16*window) + 2*window
	default:
		encoder = 36<<20 + window
	}
	return Cost{Working: size + encoder, Result: size}
}

// windowFor has few steps, because each has encoders of its own.
func windowFor(size int64) int {
	switch {
	case size <= 256<<10:
		return 256 << 10
	case size <= 4<<20:
		return 4 << 20
	case size <= 16<<20:
		return 16 << 20
	}
	return 32 << 20
}

// model is all that sets one encoder apart from another.
type model struct {
	speed  zstd.EncoderLevel
	window int
}

// pool holds idle encoders until the next garbage collection. Making one clears
// tables of up to 80 MB, which takes longer than most inputs. A sync.Pool would
// keep one for each core, however few jobs the memory budget lets run.
type pool struct {
	mutex sync.Mutex
	idle  map[model][]weak.Pointer[zstd.Encoder]
}

// encoders is a cache: no result depends on what it holds.
var encoders = pool{idle: map[model][]weak.Pointer[zstd.Encoder]{}}

// take returns an idle encoder, or nil.
func (p *pool) take(m model) *zstd.Encoder {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var encoder *zstd.Encoder
	idle := p.idle[m]
	for encoder == nil && len(idle) > 0 {
		encoder, idle = idle[len(idle)-1].Value(), idle[:len(idle)-1]
	}
	p.idle[m] = idle
	return encoder
}

func (p *pool) give(m model, encoder *zstd.Encoder) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle[m] = append(p.idle[m], weak.Make(encoder))
}

// encode appends stream to out as one frame.
func encode(out []byte, speed zstd.EncoderLevel, stream []byte) ([]byte, error) {
	m := model{speed: speed, window: windowFor(int64(len(stream)))}
	encoder := encoders.take(m)
	if encoder == nil {
		var err error
		encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(speed), zstd.WithWindowSize(m.window),
			zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true),
			// This halves the history buffer, but at ultra it shrinks the search too.
			zstd.WithLowerEncoderMem(speed != zstd.SpeedUltraCompression))
		if err != nil {
			return nil, fmt.Errorf("start the compressor: %w", err)
		}
	}
	defer encoders.give(m, encoder)
	return encoder.EncodeAll(stream, out), nil
}
