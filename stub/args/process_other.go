//go:build !windows

package args

import "os"

const foreignUsage = ""

func parseProcess() (Options, error) { return Parse(os.Args[1:]) }
