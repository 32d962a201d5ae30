// Stub is the program at the start of every installer, patch and uninstaller.
package main

import (
	"os"

	"github.com/stubsmith/stubsmith/stub"
)

func main() { os.Exit(stub.Main()) }
