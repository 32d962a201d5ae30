package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/stubsmith/stubsmith/lcp/payload"
)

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

func failf(cause Cause, format string, a ...any) error {
	return &Error{Cause: cause, Err: fmt.Errorf(format, a...)}
}

// AsError gives any error its cause. It returns nil for nil.
func AsError(err error) *Error {
	if err == nil {
		return nil
	}
	result := &Error{Err: err}
	var inner *Error
	switch {
	case errors.As(err, &inner):
		result.Cause, result.Unfinished = inner.Cause, inner.Unfinished
	case errors.Is(err, context.Canceled):
		result.Cause, result.Err = Cancelled, errors.New("the run was cancelled")
	case errors.Is(err, payload.ErrDamaged):
		result.Cause = Damaged
	case isDiskFull(err):
		result.Cause = DiskFull
	case isLocked(err):
		result.Cause = Busy
	}
	return result
}
