package ui

import "io"

func interactive(stdout, stderr io.Writer, _ mode) Frontend { return Silent(stdout, stderr) }
func showFailure(*Outcome)                                  {}
func showText(string)                                       {}
