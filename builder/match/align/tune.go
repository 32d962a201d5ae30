package align

import (
	"os"
	"strconv"
)

// Tune is temporary.
func Tune(name string, value int) int {
	if n, err := strconv.Atoi(os.Getenv("T_" + name)); err == nil {
		return n
	}
	return value
}
