package solid

import (
	"bytes"
	"os"

	"github.com/stubsmith/stubsmith/builder/block"
)

// class is a kind of content. Files are packed in the order of their classes,
// which leaves the small, quick blocks to even out the cores at the end.
type class byte

const (
	// first is for the smallest files.
	first class = iota
	program
	data
	// media is compressed already.
	media
)

// lane is the same for classes that may share a block.
func (c class) lane() class {
	if c == program {
		return data
	}
	return c
}

const (
	sampleSize = 4 << 10
	maxSamples = 16
)

// classify sets the class of a file larger than sampleSize from samples of its content.
func (f *file) classify() error {
	disk, err := os.Open(f.Disk)
	if err != nil {
		return err
	}
	defer disk.Close()
	sample := make([]byte, sampleSize)
	if err := f.readAt(disk, sample[:4], 0); err != nil {
		return err
	}
	if bytes.HasPrefix(sample, []byte("MZ")) || bytes.HasPrefix(sample, []byte("\x7fELF")) {
		f.class, f.extension = program, ""
		return nil
	}
	count := min(1+f.Size/(16*sampleSize), maxSamples)
	var dense int64
	for i := range count {
		if err := f.readAt(disk, sample, (f.Size-sampleSize)/(2*count)*(2*i+1)); err != nil {
			return err
		}
		if block.Dense(sample) {
			dense++
		}
	}
	if dense*4 >= count*3 {
		f.class = media
	}
	return nil
}
