package xpack

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"github.com/stubsmith/stubsmith/lcp"
)

// maxWindow bounds what a decoder sets aside. The largest presets use 64 MiB
// in xz and 128 MiB in zstd.
const maxWindow = 512 << 20

// Walk calls visit with the content of each of files, which come from s.Files
// or s.Installed. It decodes only the streams that hold them. A wrong size or
// CRC32 is an error from content, in place of its end.
func (s *Setup) Walk(ctx context.Context, files []File, visit func(f File, content io.Reader) error) error {
	files = slices.SortedStableFunc(slices.Values(files), streamOrder)
	for len(files) > 0 {
		n := 1
		for n < len(files) && files[n].index == files[0].index {
			n++
		}
		if err := s.walkStream(ctx, files[:n], visit); err != nil {
			return s.exe.wrap(err)
		}
		files = files[n:]
	}
	return nil
}

func (s *Setup) walkStream(ctx context.Context, files []File, visit func(File, io.Reader) error) error {
	stream, err := s.stream(files[0].index)
	if err != nil {
		return err
	}
	decoded, err := decompress(s.Codec, cancellable{ctx, fresh(stream)})
	if err != nil {
		return fmt.Errorf("the stream that holds %s is damaged: %w", files[0].Path, err)
	}
	defer decoded.Close()
	var at int64
	for _, f := range files {
		content := &checked{file: f, r: cancellable{ctx, decoded}, left: f.Size}
		if _, err := io.CopyN(io.Discard, content.r, f.offset-at); err != nil {
			return content.fault(err)
		}
		if err := visit(f, content); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, content); err != nil {
			return err
		}
		at = f.offset + f.Size
	}
	return s.checkEnd(decoded, files[len(files)-1])
}

// checkEnd, if last ends its stream, makes the decoder check the trailer.
func (s *Setup) checkEnd(decoded io.Reader, last File) error {
	if last.offset+last.Size != s.sizes[last.Component] {
		return nil
	}
	switch n, err := io.CopyN(io.Discard, decoded, 1); {
	case n > 0:
		return fmt.Errorf("the stream that ends with %s inflates past its stated size", last.Path)
	case !errors.Is(err, io.EOF):
		return fmt.Errorf("the stream that ends with %s is damaged: %w", last.Path, err)
	}
	return nil
}

func decompress(codec string, r io.Reader) (io.ReadCloser, error) {
	in := bufio.NewReaderSize(r, 64<<10)
	if codec == "zstd" {
		z, err := zstd.NewReader(in, zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderLowmem(false))
		if err != nil {
			return nil, err
		}
		return z.IOReadCloser(), nil
	}
	if size := firstDictionary(in); size > maxWindow {
		return nil, fmt.Errorf("it asks for a dictionary of %d MiB, and the limit is %d", size>>20, maxWindow>>20)
	}
	x, err := xz.NewReader(in)
	return io.NopCloser(x), err
}

// firstDictionary returns the dictionary size of an XZ stream's first block,
// which the decoder would allocate unasked, or zero if it cannot tell.
func firstDictionary(in *bufio.Reader) int64 {
	const streamHeader, lzma2, hasSizes = 12, 0x21, 0xC0
	b, err := in.Peek(streamHeader + 2 + 2*binary.MaxVarintLen64 + 3)
	if err != nil {
		return 0
	}
	flags, b := b[streamHeader+1], b[streamHeader+2:]
	for sizes := flags & hasSizes; sizes != 0; sizes &= sizes - 1 {
		_, n := binary.Uvarint(b[:binary.MaxVarintLen64])
		b = b[max(n, 0):]
	}
	size, err := lzma.DecodeDictCap(b[2])
	if b[0] != lzma2 || err != nil {
		return 0
	}
	return size
}

// checked reads one file out of a stream.
type checked struct {
	file File
	r    io.Reader
	left int64
	crc  uint32
}

func (c *checked) Read(p []byte) (int, error) {
	var n int
	if c.left > 0 {
		var err error
		n, err = c.r.Read(p[:min(int64(len(p)), c.left)])
		c.left -= int64(n)
		c.crc = crc32.Update(c.crc, crc32.IEEETable, p[:n])
		if err != nil && (c.left > 0 || !errors.Is(err, io.EOF)) {
			return 0, c.fault(err)
		}
	}
	switch {
	case c.left > 0:
		return n, nil
	case c.crc != c.file.CRC32:
		return 0, fmt.Errorf("%s: %w", c.file.Path, lcp.ErrChecksum)
	}
	return n, io.EOF
}

func (c *checked) fault(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%s: its stream is cut short", c.file.Path)
	}
	return fmt.Errorf("%s: its stream cannot be decoded: %w", c.file.Path, err)
}

// Verify checks the parts, and every file of every component.
func (s *Setup) Verify(ctx context.Context) error {
	if err := s.CheckParts(ctx); err != nil {
		return err
	}
	return s.Walk(ctx, s.Files, func(File, io.Reader) error { return nil })
}
