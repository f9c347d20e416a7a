package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/natefinch/atomic"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/azforensics/azforensics/forensics/result"
	"github.com/azforensics/azforensics/internal/redact"
	"github.com/azforensics/azforensics/report"
)

const (
	outputCategory = "Output:"
	// widestProse keeps lines readable on a very wide terminal.
	widestProse = 120
)

func outputFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "format", Category: outputCategory, Value: "text", Usage: "print as `FORMAT`: text, json, markdown, html, csv, sarif, script or terraform"},
		&cli.StringSliceFlag{Name: "output", Aliases: []string{"o"}, Category: outputCategory, Usage: "also write `FILE`, in the format of its extension; repeatable"},
		&cli.BoolFlag{Name: "redact", Category: outputCategory, Usage: "replace names, ids, addresses and IPs with consistent stand-ins", DisableDefaultText: true},
		&cli.BoolFlag{Name: "brief", Category: outputCategory, Usage: "keep text to 40 lines; the default on a terminal", DisableDefaultText: true},
		&cli.BoolFlag{Name: "full", Category: outputCategory, Usage: "print all of the text, even on a terminal", DisableDefaultText: true},
		&cli.StringFlag{Name: "color", Category: outputCategory, Value: "auto", Usage: "`WHEN` to colour text: auto (on a terminal, unless NO_COLOR is set), always or never"},
		&cli.IntFlag{Name: "width", Category: outputCategory, Usage: "wrap text at `COLUMNS`; 0 leaves lines whole", DefaultText: "the terminal's"},
	}
}

// outputs is where a result goes. It is read before the work starts, so that a
// mistyped flag costs no time.
type outputs struct {
	format report.Format
	files  []outputFile
	redact bool
	// screen applies to standard output, and saved to text files.
	screen, saved report.Options
}

type outputFile struct {
	path   string
	format report.Format
}

func readOutputs(c *cli.Context) (outputs, error) {
	format, err := report.ParseFormat(c.String("format"))
	if err != nil {
		return outputs{}, fmt.Errorf("--format: %w", err)
	}
	out := outputs{format: format, redact: c.Bool("redact"), saved: report.Options{Width: c.Int("width"), Brief: c.Bool("brief"), Full: c.Bool("full")}}
	if c.Bool("brief") && c.Bool("full") {
		return outputs{}, errors.New("--brief and --full ask for opposite things: give one")
	}
	if out.saved.Width < 0 {
		return outputs{}, fmt.Errorf("--width %d: expected a number of columns, or 0 to leave lines whole", out.saved.Width)
	}
	columns, onTerminal := terminalWidth(c.App.Writer)
	out.screen.Full = out.saved.Full
	out.screen.Brief = out.saved.Brief || (onTerminal && !out.saved.Full)
	if out.screen.Width = out.saved.Width; !c.IsSet("width") {
		out.screen.Width = min(columns, widestProse)
	}
	if out.screen.Color, err = wantsColor(c.String("color"), onTerminal, os.Getenv); err != nil {
		return outputs{}, err
	}
	for _, path := range c.StringSlice("output") {
		format, err := report.FormatOf(path)
		if err != nil {
			return outputs{}, fmt.Errorf("--output: %w", err)
		}
		if err := checkTarget(c, path, nil); err != nil {
			return outputs{}, err
		}
		out.files = append(out.files, outputFile{path, format})
	}
	return out, nil
}

func terminalWidth(w io.Writer) (columns int, isTerminal bool) {
	file, isFile := w.(*os.File)
	if !isFile {
		return 0, false
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	return max(columns, 0), err == nil
}

func wantsColor(when string, onTerminal bool, getenv func(string) string) (bool, error) {
	switch when {
	case "always", "never":
		return when == "always", nil
	case "auto":
		// Windows' old console, which sets neither variable, prints escapes as they are.
		understands := getenv("TERM") != "dumb" && (runtime.GOOS != "windows" || getenv("WT_SESSION")+getenv("TERM") != "")
		return onTerminal && understands && getenv("NO_COLOR") == "", nil
	}
	return false, fmt.Errorf("--color %q: expected auto, always or never", when)
}

// write reports what this run found.
func (o outputs) write(c *cli.Context, r *result.Result) error {
	r.ToolVersion = version()
	// Commands add their own notes after the analysis has made sure that no list is null.
	r.Summary.Notes = append([]string{}, r.Summary.Notes...)
	return o.render(c, r)
}

// render saves each file whole or not at all, and prints the report even if one could not be saved.
func (o outputs) render(c *cli.Context, r *result.Result) error {
	for _, file := range o.files {
		if err := checkTarget(c, file.path, r); err != nil {
			return err
		}
	}
	if o.redact {
		redacted, err := unlessInterrupted(c.Context, func() (*result.Result, error) { return redact.Result(r), nil })
		if err != nil {
			return err
		}
		r = redacted
	}
	var failures []error
	for _, file := range o.files {
		if err := file.save(c.Context, r, o.saved); err != nil {
			failures = append(failures, fmt.Errorf("--output %s: %w", file.path, err))
		}
	}
	return errors.Join(append(failures, writeReport(c.Context, c.App.Writer, r, o.format, o.screen))...)
}

// save streams, so that a large report is never in memory whole.
func (f outputFile) save(ctx context.Context, r *result.Result, options report.Options) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	rendered, sink := io.Pipe()
	defer rendered.Close()
	go func() { sink.CloseWithError(writeReport(ctx, sink, r, f.format, options)) }()
	return atomic.WriteFile(f.path, rendered)
}

func writeReport(ctx context.Context, w io.Writer, r *result.Result, format report.Format, options report.Options) error {
	_, err := unlessInterrupted(ctx, func() (struct{}, error) { return struct{}{}, report.Write(w, r, format, options) })
	return err
}
