package filter

// tileRows is the count of rows that are transposed together. Long columns get
// entropy codes of their own; short ones keep the work in the cache.
const tileRows = 1 << 16

// largestTile returns the scratch space that toRows needs for spans.
func largestTile(spans []Span) int {
	largest := 0
	for _, span := range spans {
		if span.Kind <= MaxWidth {
			largest = max(largest, min(span.Size, tileRows*int(span.Kind)))
		}
	}
	return largest
}

// toColumns subtracts from each row of table the one above it, and stores the
// differences column by column. The digits of a difference are signed and
// carry into the next byte, so a small change to a little-endian number of any
// size and alignment leaves zeros in its upper bytes. It returns tile, grown.
func toColumns(table []byte, width int, tile []byte) []byte {
	for len(table) >= width {
		rows := min(len(table)/width, tileRows)
		tile = append(tile[:0], table[:rows*width]...)
		var above [MaxWidth]byte
		for row := range rows {
			carry := 0
			for column, b := range tile[row*width:][:width] {
				guess := int(above[column]) + carry
				digit := b - byte(guess)
				table[column*rows+row], above[column] = digit, b
				carry = (guess + int(int8(digit))) >> 8
			}
		}
		table = table[len(tile):]
	}
	return tile
}

// toRows reverses toColumns.
func toRows(table []byte, width int, tile []byte) {
	for len(table) >= width {
		rows := min(len(table)/width, tileRows)
		copy(tile, table[:rows*width])
		var above [MaxWidth]byte
		for row := range rows {
			out, carry, at := table[row*width:][:width], 0, row
			for column, b := range above[:width] {
				sum := int(b) + int(int8(tile[at])) + carry
				out[column], above[column] = byte(sum), byte(sum)
				carry = sum >> 8
				at += rows
			}
		}
		table = table[rows*width:]
	}
}
