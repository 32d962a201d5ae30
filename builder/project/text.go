package project

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxTextSize limits a project file and a licence.
const maxTextSize = 1 << 20

// readText returns a text file's content, with \n between its lines.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxTextSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxTextSize {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", path, maxTextSize>>20)
	}
	for i, line := range bytes.Split(data, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return "", fmt.Errorf("%s: line %d: this is not UTF-8 text; save the file as UTF-8", path, i+1)
		}
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}

func readLicense(v value) string {
	path := v.diskPath()
	if v.failed() {
		return ""
	}
	if err := checkExists(path); err != nil {
		v.fail("%v", err)
		return ""
	}
	text, err := readText(path)
	switch {
	case err != nil:
		v.fail("%v", err)
	case strings.HasPrefix(text, `{\rtf`):
		v.fail("%s is in RTF; save it as plain text", path)
	case strings.TrimSpace(text) == "":
		v.fail("%s is empty", path)
	}
	return text
}
