// Package scripts hands the shell scripts of this folder to Go code, which can
// then run them from any working directory.
package scripts

import _ "embed"

// SetupWine is the text of setup-wine.sh.
//
//go:embed setup-wine.sh
var SetupWine string
