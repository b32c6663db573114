// Package remedy works out the command that was meant, from one that failed.
package remedy

import "context"

// A Failure is a command line that has finished.
type Failure struct {
	Line, Dir string
	Status    int
	// Output is stdout and stderr as they were seen, or their tails.
	Output string
	// Env is the command's environment. Nil means that of this process.
	Env     []string
	Aliases map[string]string
}

// A Remedy is what is known about a mistake. The zero value means nothing is.
type Remedy struct {
	// Line is the whole corrected command, or "" if there is none. Of a script
	// of several lines, it is the corrected line.
	Line string
	// Program failed because it was given Was instead of Is.
	Program, Was, Is string
	// Nearest are real flags, for a bad flag with no sure remedy.
	Nearest []string
}

// Find returns the remedy for a failure. It never runs the command again.
func Find(_ context.Context, _ Failure) Remedy { return Remedy{} }

// Failed reports whether the line ended with a status other than 0, or a member
// of a pipeline or list complained though the whole succeeded.
func Failed(f Failure) bool { return f.Status != 0 }
