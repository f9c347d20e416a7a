package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/azforensics/azforensics/forensics"
)

// loadEvidence reads the files, folders or standard input that paths name.
func loadEvidence(c *cli.Context, paths []string) (*forensics.Evidence, error) {
	if len(paths) == 0 {
		return nil, fmt.Errorf("no evidence given\nhint: name files or folders, or - for standard input; see %s --help", c.Command.HelpName)
	}
	return forensics.Load(c.Context, paths, forensics.LoadOptions{Stdin: c.App.Reader})
}
