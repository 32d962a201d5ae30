package args

import "strings"

const blanks = " \t"

// splitCommandLine returns the words after the program's name. The C runtime's
// rules will not do: they read the end of /DIR="C:\X\" as an escaped quote.
func splitCommandLine(line string) []string {
	var words []string
	_, line = cutWord(strings.TrimLeft(line, blanks))
	for {
		line = strings.TrimLeft(line, blanks)
		if line == "" {
			return words
		}
		var word string
		if isBareTail(line) {
			word, line = cutTail(line)
		} else {
			word, line = cutWord(line)
		}
		words = append(words, word)
	}
}

// cutWord takes the first word, without its quotes. No path holds a quote, so a
// backslash before one is part of the path. The exception is a value that opens
// with \", which shows that a program has quoted /DIR="x" once more.
func cutWord(line string) (word, rest string) {
	var text []byte
	quoted, requoted := false, false
	slashes := 0
	for i := range len(line) {
		c := line[i]
		switch {
		case c == '"':
			requoted = requoted || strings.HasSuffix(line[:i], `=\`) && strings.Count(line[:i], "=") == 1
			escaped := requoted && slashes%2 == 1
			if escaped || slashes%2 == 0 {
				text = text[:len(text)-(slashes+1)/2]
			}
			if !escaped {
				quoted = !quoted
			}
		case !quoted && (c == ' ' || c == '\t'):
			return string(text), line[i:]
		default:
			text = append(text, c)
		}
		if slashes++; c != '\\' {
			slashes = 0
		}
	}
	return string(text), ""
}

// isBareTail spots NSIS's /D= and _?=, whose folder may have spaces and no quotes.
func isBareTail(line string) bool {
	if len(line) < 3 || !strings.EqualFold(line[:3], "/D=") && line[:3] != "_?=" {
		return false
	}
	return !strings.HasPrefix(line[3:], `"`) && !strings.HasPrefix(line[3:], `\"`)
}

// cutTail takes the rest of the line. NSIS wants it last, but a switch that
// follows it anyway is better obeyed than made part of a folder's name.
func cutTail(line string) (word, rest string) {
	end := len(line)
	for _, next := range []string{" /", " --"} {
		if i := strings.Index(line[:end], next); i >= 0 {
			end = i
		}
	}
	return strings.ReplaceAll(strings.TrimRight(line[:end], blanks), `"`, ""), line[end:]
}
