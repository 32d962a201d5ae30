package engine

// Cause is the closed list of ways in which a run can fail.
type Cause int

// The causes. Each has an exit code, and a next step for the user.
const (
	Failed Cause = iota
	BadArguments
	Damaged
	WrongInstall
	NewerInstalled
	DiskFull
	Busy
	Cancelled
	Differs
)

// Error is a failed run.
type Error struct {
	Cause Cause
	// Err says what failed, and on which file.
	Err error
	// Unfinished says that the run could not undo its work. The next run on
	// the folder does. Otherwise nothing has changed.
	Unfinished bool
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }
