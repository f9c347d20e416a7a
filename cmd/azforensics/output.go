package main

import (
	"bytes"
	"fmt"
	"os"

	"github.com/natefinch/atomic"
	"github.com/urfave/cli/v2"

	"github.com/azforensics/azforensics/forensics/result"
	"github.com/azforensics/azforensics/report"
)

const outputCategory = "Output:"

func outputFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "format", Category: outputCategory, Value: "text", Usage: "print as `FORMAT`: text, json, markdown, html, csv or sarif"},
		&cli.StringSliceFlag{Name: "output", Aliases: []string{"o"}, Category: outputCategory, Usage: "also write `FILE`, in the format of its extension; repeatable"},
	}
}

// outputs is where a result goes. It is read before the work starts, so that a
// mistyped flag costs no time.
type outputs struct {
	format report.Format
	files  []outputFile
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
	out := outputs{format: format}
	for _, path := range c.StringSlice("output") {
		format, err := report.FormatOf(path)
		if err != nil {
			return outputs{}, fmt.Errorf("--output: %w", err)
		}
		out.files = append(out.files, outputFile{path, format})
	}
	return out, nil
}

// write saves each file whole or not at all, then prints the report.
func (o outputs) write(c *cli.Context, r *result.Result) error {
	r.ToolVersion = version()
	for _, file := range o.files {
		if isEvidence(file.path, r.Sources) {
			return fmt.Errorf("--output %s is evidence, and will not be overwritten", file.path)
		}
	}
	for _, file := range o.files {
		var rendered bytes.Buffer
		if err := report.Write(&rendered, r, file.format, report.Options{}); err != nil {
			return err
		}
		if err := atomic.WriteFile(file.path, &rendered); err != nil {
			return fmt.Errorf("--output %s: %w", file.path, err)
		}
	}
	return report.Write(c.App.Writer, r, o.format, report.Options{})
}

func isEvidence(path string, sources []result.Source) bool {
	target, err := os.Stat(path)
	if err != nil {
		return false
	}
	for _, source := range sources {
		if read, err := os.Stat(source.Path); err == nil && os.SameFile(target, read) {
			return true
		}
	}
	return false
}
