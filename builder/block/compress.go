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
// first, and stands unless it finds something for a slow one to improve on.
func appendFrame(out []byte, level Level, stream []byte) ([]byte, error) {
	if len(stream) == 0 && len(out) > 0 {
		return out, nil
	}
	// Zip, PNG and Ogg files look like noise, and may still shrink by 1 to 10%.
	// At the default level, the slow pass would take a third longer to gain 1%
	// on what the quick one shrinks by under 1 part in 200.
	bits, parts := 750, 200
	if level == Max {
		bits, parts = 798, 1000
	}
	if level != Fast && denserThan(stream, bits) {
		quick, err := encode(out, Fast.speed(), stream)
		if err != nil || len(quick)-len(out) > len(stream)-len(stream)/parts {
			return quick, err
		}
	}
	return encode(out, level.speed(), stream)
}

// denserThan reports whether stream starts with more bits of entropy than that
// in 100 bytes.
func denserThan(stream []byte, bits int) bool {
	sample := stream[:min(len(stream), 256<<10)]
	return compress.ShannonEntropyBits(sample)*100 > bits*len(sample)
}

// Estimate returns the size of data after a quick compression, to choose
// between forms of the same bytes.
func Estimate(data []byte) (int, error) {
	out, err := encode(make([]byte, 0, len(data)+32), zstd.SpeedFastest, data)
	return len(out), err
}
