//go:build !windows

package ui

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
)

// prompter asks questions on a terminal.
type prompter struct {
	in  *bufio.Scanner
	out io.Writer
	// left is set for good by Ctrl-C, Ctrl-D or q. Nothing more is asked or
	// said, and every answer is no.
	left bool
}

func newPrompter(in io.Reader, out io.Writer) *prompter {
	return &prompter{in: bufio.NewScanner(in), out: out}
}

func (p *prompter) say(lines ...string) {
	if !p.left {
		say(p.out, lines...)
	}
}

// line reads one answer. It reads at no other time, so that an elevated child
// can have the terminal.
func (p *prompter) line(prompt string) string {
	if p.left {
		return ""
	}
	interrupt, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	_, _ = io.WriteString(p.out, prompt) // As in say.
	read := make(chan bool, 1)
	go func() { read <- p.in.Scan() }()
	select {
	case ok := <-read:
		if ok {
			return p.answer()
		}
	case <-interrupt.Done():
	}
	p.say("")
	p.left = true
	return ""
}

func (p *prompter) answer() string {
	answer := strings.TrimSpace(p.in.Text())
	if p.left = strings.EqualFold(answer, "q"); p.left {
		return ""
	}
	return answer
}

func (p *prompter) confirm(question string, byDefault bool) bool {
	hint := textNoByDefault
	if byDefault {
		hint = textYesByDefault
	}
	for {
		switch strings.ToLower(p.line(question + hint)) {
		case "":
			return byDefault && !p.left
		case "y", "yes":
			return true
		case "n", "no":
			return false
		}
		p.say(textYesOrNo)
	}
}

// numbers asks for numbers from 1 to count, and returns them as indexes.
func (p *prompter) numbers(prompt string, count int) []int {
	for {
		indexes, err := parseNumbers(p.line(prompt), count)
		if err == nil {
			return indexes
		}
		p.say(err.Error())
	}
}

func parseNumbers(answer string, count int) ([]int, error) {
	var indexes []int
	for _, word := range strings.Fields(strings.ReplaceAll(answer, ",", " ")) {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 || n > count {
			return nil, fmt.Errorf(textBadNumber, word, count)
		}
		indexes = append(indexes, n-1)
	}
	return indexes, nil
}
