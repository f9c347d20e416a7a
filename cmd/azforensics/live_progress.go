package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress counts saved replies on a terminal, and prints nothing but warnings elsewhere.
type progress struct {
	stderr io.Writer
	bar    *progressbar.ProgressBar
}

func newProgress(stderr io.Writer) progress {
	file, isFile := stderr.(*os.File)
	return progress{stderr, progressbar.NewOptions(-1,
		progressbar.OptionSetWriter(stderr),
		progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionShowCount(),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionThrottle(100*time.Millisecond),
	)}
}

func (p progress) count(what string) {
	p.bar.Describe(fmt.Sprintf("saving %-16s", what))
	_ = p.bar.Add(1)
}

func (p progress) warn(message string) {
	p.clear()
	fmt.Fprintln(p.stderr, "azforensics: warning:", plain(message))
}

func (p progress) clear() { _ = p.bar.Clear() }
