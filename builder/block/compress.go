package block

import (
	"hash/crc32"
	"slices"

	"github.com/klauspost/compress"
	"github.com/klauspost/compress/zstd"
)

// Compress joins streams into one entry, each stream as a frame of its own, or
// as they are if that is no larger. The entry shares no memory with them. It is
// safe for concurrent use, and its result depends on its arguments alone.
func Compress(level Level, streams ...[]byte) (Entry, error) {
	entry, err := Frames(level, streams...)
	if err == nil && int64(len(entry.Stored)) >= entry.Size {
		entry.Stored, entry.Compressed = entry.Stored[:0], false
		for _, stream := range streams {
			entry.Stored = append(entry.Stored, stream...)
		}
	}
	return entry, err
}

// Frames is Compress for a piece of a larger entry: the result is always zstd
// frames, so pieces can be joined.
func Frames(level Level, streams ...[]byte) (Entry, error) {
	entry := Entry{Compressed: true}
	for _, stream := range streams {
		entry.Size += int64(len(stream))
		entry.CRC = crc32.Update(entry.CRC, crc32.IEEETable, stream)
	}
	// Room for the worst case, so that the encoder never has to move its output.
	out := make([]byte, 0, entry.Size+entry.Size>>10+int64(32*len(streams)))
	for _, stream := range streams {
		var err error
		if out, err = appendFrame(out, level, stream); err != nil {
			return Entry{}, err
		}
	}
	if len(out) < cap(out)/2 {
		out = slices.Clone(out)
	}
	entry.Stored = out
	return entry, nil
}

// appendFrame compresses stream. If that looks like noise, a quick pass comes
// first, and decides how much effort it is worth.
func appendFrame(out []byte, level Level, stream []byte) ([]byte, error) {
	if len(stream) == 0 && len(out) > 0 {
		return out, nil
	}
	if level == Fast || !Dense(stream[:min(len(stream), 256<<10)]) {
		return encode(out, level.speed(), stream)
	}
	// Zip, PNG and Ogg files look like noise, and may still shrink by 1 to 10%.
	// What the quick pass shrinks by under 1% goes one level down: on
	// such media the default level gains a further 1%, and max 0.2% more.
	quick, err := encode(out, Fast.speed(), stream)
	if saved := len(stream) - (len(quick) - len(out)); err == nil && saved >= len(stream)/100 {
		return encode(out, level.speed(), stream)
	} else if err == nil && level == Max {
		return encode(out, Default.speed(), stream)
	}
	return quick, err
}

// Dense reports whether a sample looks compressed already: it has over 7.5 bits
// of entropy in a byte.
func Dense(sample []byte) bool { return compress.ShannonEntropyBits(sample)*2 > 15*len(sample) }

// Estimate returns the size of data after a quick compression, to choose
// between forms of the same bytes.
func Estimate(data []byte) (int, error) {
	out, err := encode(make([]byte, 0, len(data)+32), zstd.SpeedFastest, data)
	return len(out), err
}
