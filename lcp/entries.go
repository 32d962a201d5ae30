package lcp

import "io"

// EachEntry calls visit with each of r.Files and its header, in order, until
// visit returns an error. It takes far fewer reads than File.Entry on each.
func (r *Reader) EachEntry(visit func(*File, Entry) error) error {
	window := &window{r: r.r}
	header := make([]byte, minRecordBuffer)
	for i, f := range r.Files {
		if f.Offset >= window.start+int64(len(window.data)) {
			if err := window.load(f.Offset, headersEnd(r.Files[i:])); err != nil {
				return err
			}
		}
		e, err := f.readEntry(window, header[:entryHeaderSize(f.Path)])
		if err == nil {
			err = visit(f, e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// headersEnd returns where the last header ends that is worth fetching along
// with the first: reading across a small entry costs less than another read.
func headersEnd(files []*File) int64 {
	const smallEntry = 8 << 10
	n := 1
	for n < len(files) && files[n-1].StoredSize <= smallEntry && files[n].dataOffset()-files[0].Offset <= bufferSize {
		n++
	}
	return files[n-1].dataOffset()
}

// window is an io.ReaderAt for the one range of r that it has loaded.
type window struct {
	r     io.ReaderAt
	start int64
	data  []byte
}

func (w *window) load(start, end int64) error {
	if w.data == nil {
		w.data = make([]byte, bufferSize)
	}
	w.start, w.data = start, w.data[:end-start]
	return readAt(w.r, w.data, start, "an entry header")
}

func (w *window) ReadAt(p []byte, offset int64) (int, error) {
	return copy(p, w.data[offset-w.start:]), nil
}
