package ui

import "github.com/stubsmith/stubsmith/stub/engine"

// This file is the table of all that the front ends say. In a label, & marks
// the window's mnemonic; the terminal drops it. Names, versions and paths only
// ever fill a verb, so they stay text.

// The page.
const (
	textSetupTitle   = "%s Setup"
	textVersion      = "Version %s"
	textFolder       = "Install &folder"
	textFoundIn      = "&Folder"
	textBrowse       = "&Browse…"
	textPickFolder   = "Choose a folder for %s"
	textScopeUser    = "Only for m&e"
	textScopeMachine = "For &all users"
	textComponents   = "&Components"
	textColumnName   = "Name"
	textColumnRemark = "Description"
	textColumnSize   = "Size"
	textOneOf        = "Pick one: %s."
	textRequires     = "Needs %s."
	textMenu         = "&Start menu shortcut"
	textDesktop      = "&Desktop shortcut"
	textLicense      = "Lice&nce"
	textAgreement    = "By continuing you accept this licence."
	textNeeded       = "%s needed"
	textNeededFree   = "%s needed, %s free"
	textLooking      = "Looking at the folder…"
	textNoFolder     = "Give the folder's full path."
	textWhereIsIt    = "Make sure that this is the folder where %s is installed."
	textOtherFolder  = "Choose another folder."
	textUseFullSetup = "Check the folder, or use the full installer."
	textLowSpace     = "This drive may not have enough free space."
	textCrowded      = "This folder holds other files. The app's files will be put among them."
	textIsInstalled  = "Version %s is installed in this folder."
	textWillRemove   = "Uninstalling leaves the files that you added or changed."
	textUpdateFromTo = "&Update %s to %s"
	textCancel       = "Cancel"
	textClose        = "Close"
	textLaunch       = "&Launch"
	textRetry        = "&Retry"
	textBack         = "&Back"
	textMoreLines    = "…and %d more lines."
	textOptions      = "Command line"
	textAskRepair    = "A repair overwrites any changes that you made to the files, shortcuts and system settings of %s. Repair it?"
	textAskUninstall = "Uninstall %s from %s?"
)

// A run.
const (
	textStarting    = "Starting…"
	textCancelling  = "Cancelling…"
	textDelegated   = "Waiting for the administrator's part to end…"
	textAmount      = "%s of %s"
	textSecondsLeft = ", about %d seconds left"
	textMinuteLeft  = ", about a minute left"
	textMinutesLeft = ", about %d minutes left"
	textHoursLeft   = ", about %d hours left"
	textInUseTitle  = "Close these programs to continue"
	textInUse       = "They are using files of %s. Save your work, close them, and retry."
)

// The outcome. In a summary, 1 is the app's name, 2 and 3 are the versions
// before and after, and 4 is the folder.
const (
	textUpToDateTitle  = "Already up to date"
	textUpToDate       = "Already up to date: %[1]s %[3]s in %[4]s."
	textNoRecovery     = "There is nothing to recover in %[4]s."
	textNotInstalled   = "%[1]s is not installed in %[4]s."
	textDryRunTitle    = "Dry run"
	textDryRun         = "Dry run. Files to write in %s: %d (%s). Files to remove: %d."
	textRecovered      = "An interrupted run was cleared up first."
	textRestart        = "Restart the computer to finish."
	textSavedIn        = "Files that were in the way are now in %s"
	textWouldSave      = "Files that are in the way would be kept in a folder of saved files."
	textLeftIn         = "Files that you changed stay where they are."
	textWrite          = "write: "
	textRemove         = "remove: "
	textSaved          = "saved: "
	textLeft           = "left: "
	textMissing        = "missing: "
	textChanged        = "changed: "
	textError          = "Error: "
	textCannotStart    = "Setup cannot start"
	textSetup          = "Setup"
	textCancelled      = "Cancelled"
	textUnchanged      = "Nothing was changed."
	textUnchangedSince = "Nothing else was changed."
	textUnfinished     = "The work is unfinished. The next run on this folder recovers it."
	textLog            = "Log: %s"
	textLeftEarly      = "cancelled before anything was done"
	textNoLaunch       = "%s could not be started"
	textNoWindow       = "cannot open the window; use --silent to run without one: %w"
)

// The terminal dialogue.
//
//nolint:unused // Windows has none, but there is one table.
const (
	textNoTerminal   = "there is no terminal to ask questions on; use --silent to run without them"
	textAskFolder    = "Folder [%s]: "
	textThatIs       = "That is %s"
	textAskScope     = "For all users? That needs root."
	textAskToggle    = "Numbers to switch on or off, or Enter to go on: "
	textAskMenu      = "Add it to the applications menu?"
	textAskDesktop   = "Add a desktop shortcut?"
	textAskLicense   = "Do you accept the licence?"
	textAskAction    = "Choose a number, or q to quit [1]: "
	textAskClosed    = "Have you closed them?"
	textAskRetry     = "Retry?"
	textAskLaunch    = "Launch %s now?"
	textYesByDefault = " [Y/n] "
	textNoByDefault  = " [y/N] "
	textYesOrNo      = "Answer y or n."
	textBadNumber    = "%q is not a number from 1 to %d."
)

// actionText is what is said of one Action. All but button and summary take
// the app's name.
type actionText struct{ button, doing, done, failed, summary string }

func (a Action) text() actionText {
	return [...]actionText{
		Install: {"&Install", "Installing %s", "%s is installed", "%s was not installed",
			"Installed %[1]s %[3]s in %[4]s."},
		Update: {"&Update", "Updating %s", "%s is updated", "%s was not updated",
			"Updated %[1]s from %[2]s to %[3]s in %[4]s."},
		Modify: {"&Modify", "Modifying %s", "%s is modified", "%s was not modified",
			"Modified %[1]s %[3]s in %[4]s."},
		Repair: {"&Repair", "Repairing %s", "%s is repaired", "%s was not repaired",
			"Repaired %[1]s %[3]s in %[4]s."},
		Patch: {"&Update", "Updating %s", "%s is updated", "%s was not updated",
			"Updated %[1]s from %[2]s to %[3]s in %[4]s."},
		Rollback: {"&Roll back", "Rolling back %s", "%s is rolled back", "%s was not rolled back",
			"Rolled %[1]s back from %[2]s to %[3]s in %[4]s."},
		Uninstall: {"&Uninstall", "Uninstalling %s", "%s is uninstalled", "%s was not uninstalled",
			"Uninstalled %[1]s %[2]s from %[4]s."},
		Verify: {"&Verify", "Verifying %s", "%s is intact", "%s did not pass the check",
			"Verified %[1]s %[2]s in %[4]s: all files are intact."},
		Recover: {"&Recover", "Recovering %s", "%s is recovered", "%s was not recovered",
			"Recovered %[1]s in %[4]s."},
		Extract: {"&Extract", "Extracting %s", "%s is extracted", "%s was not extracted",
			"Extracted %[1]s %[3]s to %[4]s."},
	}[a]
}

func phaseText(phase engine.Phase) string {
	return [...]string{
		engine.Recovering:  "Clearing up an interrupted run…",
		engine.Checking:    "Checking files…",
		engine.Writing:     "Writing files…",
		engine.Committing:  "Applying the changes…",
		engine.RunningHook: "Running a setup step…",
		engine.RollingBack: "Undoing the changes…",
		engine.Cleaning:    "Cleaning up…",
	}[phase]
}

// adviceText says what to do next.
func adviceText(cause engine.Cause) string {
	return [...]string{
		engine.Failed:         "Put that right and try again. If it keeps failing, tell the app's publisher.",
		engine.BadArguments:   "Run with --help to see the options.",
		engine.Damaged:        "Download the installer again, and keep all its parts in one folder.",
		engine.WrongInstall:   "Check the folder, or use the full installer: it installs over any earlier version, and its --repair restores changed files.",
		engine.NewerInstalled: "Keep the newer version, or run with --allow-downgrade to replace it.",
		engine.DiskFull:       "Free some space or choose another drive, and try again.",
		engine.Busy:           "Close the app, let any other setup finish, and try again.",
		engine.Cancelled:      "Run it again whenever you like.",
		engine.Differs:        "Run the full installer with --repair to restore the files.",
	}[cause]
}

// problemAdvice says what to do about a folder in which nothing can be done.
func problemAdvice(cause engine.Cause) string {
	if cause == engine.Failed || cause == engine.BadArguments {
		return textOtherFolder
	}
	if cause == engine.WrongInstall {
		return textUseFullSetup
	}
	return adviceText(cause)
}
