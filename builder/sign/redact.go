package sign

import (
	"bytes"
	"regexp"
	"strings"
)

const (
	// tailSize is how much of a tool's output an error may show.
	tailSize = 4 << 10
	// A secret shorter than shortSecret is hidden only where it is a whole
	// word, or a variable set to "e" would leave nothing to read.
	shortSecret = 4
	// A word as long as longWord is taken for a token or an encoded secret.
	longWord = 20
)

// tail keeps the end of what is written to it.
type tail struct {
	data []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	if extra := len(t.data) - tailSize; extra > 0 {
		t.data, t.cut = t.data[extra:], true
	}
	return len(p), nil
}

// String returns whole lines only: half a secret would not be recognised.
func (t *tail) String() string {
	data := t.data
	if t.cut {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	// Without its zero bytes, a secret printed in UTF-16 is recognised too.
	return strings.TrimSpace(strings.ReplaceAll(string(data), "\x00", ""))
}

var word = regexp.MustCompile(`[\pL\pN]+`)

// redact hides, in a tool's output, each argument of its command and each
// value in its environment. There is no telling which of them are secret. The
// arguments' words are hidden singly too, since a tool may quote an argument
// in its own way, or print only the part after an equals sign.
func redact(output string, command, environ []string) string {
	hidden := make([]bool, len(output))
	words := map[string]bool{}
	secrets := strings.Join(command, "\n")
	for _, w := range word.FindAllString(secrets, -1) {
		words[w] = true
	}
	for _, variable := range environ {
		_, value, _ := strings.Cut(variable, "=")
		secrets += "\n" + value
	}
	for secret := range strings.Lines(secrets) {
		secret = strings.TrimSpace(secret)
		words[secret] = true
		for at := 0; len(secret) >= shortSecret && at < len(output); at++ {
			if strings.HasPrefix(output[at:], secret) {
				hide(hidden[at : at+len(secret)])
			}
		}
	}
	for _, at := range word.FindAllStringIndex(output, -1) {
		if w := output[at[0]:at[1]]; words[w] || len(w) >= longWord {
			hide(hidden[at[0]:at[1]])
		}
	}
	return masked(output, hidden)
}

func hide(marks []bool) {
	for i := range marks {
		marks[i] = true
	}
}

// masked replaces each run of hidden bytes with three stars.
func masked(text string, hidden []bool) string {
	var out strings.Builder
	for i, h := range hidden {
		if !h {
			out.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString("***")
		}
	}
	return out.String()
}
