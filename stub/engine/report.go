package engine

// Phase is a part of a run, as users see it.
type Phase int

// The phases, in their usual order.
const (
	Recovering Phase = iota
	Checking
	Writing
	Committing
	RunningHook
	RollingBack
	Cleaning
)

// Progress says how far a phase is. Checking and Writing count bytes, and
// Committing counts steps. Total is zero where the end is not known.
type Progress struct {
	Phase       Phase
	Done, Total int64
}

// Report is what a run did, or in a dry run would do. Paths are relative to
// the install folder, with forward slashes.
type Report struct {
	// From and To are the versions before and after. Each is empty where
	// nothing is installed.
	From, To string
	// Recovered says that an interrupted run was cleared up first.
	Recovered bool
	// UpToDate says that there was nothing to do.
	UpToDate bool
	// Restart says that a hook asked for one.
	Restart bool
	// NoProgram says that there is nothing to launch: the app names no main
	// program, or its component is not installed.
	NoProgram bool

	Written, Removed []string
	// Bytes is the size of the written files.
	Bytes int64
	// Saved lists the user's files that were in the way. They are now in
	// SavedIn, a full path.
	Saved   []string
	SavedIn string
	// Left lists edited files that stay, though their release is gone.
	Left []string
	// Missing and Changed are what a verification found.
	Missing, Changed []string
}
