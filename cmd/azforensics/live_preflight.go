package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/azforensics/azforensics/forensics"
	"github.com/azforensics/azforensics/forensics/azure"
)

func livePreflightFlags() []cli.Flag {
	return append(cloudFlags(), liveFlag(), caseFlag("keep Azure's replies in `DIR`"), &cli.BoolFlag{
		Name: "what-if", Category: liveCategory, DisableDefaultText: true, Usage: "also run Azure's what-if, which can make Azure prune deployment history",
	})
}

// loadWithEstate loads the evidence and, with --live, what Azure now holds in the groups at stake.
func loadWithEstate(c *cli.Context, paths []string, options forensics.PreflightOptions) (*forensics.Evidence, error) {
	if live, err := isLive(c); err != nil {
		return nil, err
	} else if !live {
		return loadPreflightEvidence(c, paths, options)
	}
	paths, piped, err := holdPipe(c.App.Reader, paths)
	if err != nil {
		return nil, err
	}
	c.App.Reader = bytes.NewReader(piped)
	local, err := loadPreflightEvidence(c, paths, options)
	if err != nil {
		return nil, err
	}
	deployments, groups, err := local.PlannedDeployments(options)
	if err != nil {
		return nil, err
	}
	var previews []azure.WhatIf
	for _, deployment := range deployments {
		if c.Bool("what-if") {
			previews = append(previews, azure.WhatIf(deployment))
		}
	}
	dir := c.String("case")
	if dir == "" {
		if dir, err = os.MkdirTemp("", "azforensics-"); err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
	}
	collector, done, err := newCollector(c)
	if err != nil {
		return nil, err
	}
	err = collector.CollectEstate(c.Context, dir, groups, previews)
	if done(); err != nil {
		return nil, err
	}
	c.App.Reader = bytes.NewReader(piped)
	return loadEvidence(c, append(paths, dir))
}

// holdPipe reads the one path that cannot be read twice, and names it "-".
func holdPipe(stdin io.Reader, paths []string) (renamed []string, content []byte, err error) {
	renamed = slices.Clone(paths)
	pipes := 0
	for i, path := range paths {
		if info, statErr := os.Stat(path); path == "-" {
			content, err = io.ReadAll(stdin)
		} else if statErr == nil && !info.IsDir() && !info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		} else {
			continue
		}
		if pipes++; pipes > 1 {
			return nil, nil, errors.New("with --live, only one piece of evidence can come through a pipe\nhint: save the others as files")
		}
		renamed[i] = "-"
	}
	return renamed, content, err
}
