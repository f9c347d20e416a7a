package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/azforensics/azforensics/forensics"
)

func investigateCommand() *cli.Command {
	return &cli.Command{
		Name:      "investigate",
		Usage:     "what was deleted, by what, and what to do now",
		ArgsUsage: "[EVIDENCE...]",
		Flags:     slices.Concat(windowFlags(), placeFlags(), liveFlags(), readerFlags(), outputFlags(), []cli.Flag{nowFlag(), detailedExitFlag()}),
		Action:    investigate,
	}
}

func investigate(c *cli.Context) error {
	out, err := readOutputs(c)
	if err != nil {
		return err
	}
	q, err := readQuestion(c)
	if err != nil {
		return err
	}
	paths, err := collectIfLive(c, &q)
	if err != nil {
		return err
	}
	evidence, err := loadEvidence(c, paths)
	if err != nil {
		return err
	}
	r := forensics.Investigate(evidence, forensics.InvestigateOptions{Scope: q.scope, Now: q.now})
	r.Summary.Notes = append(r.Summary.Notes, q.notes...)
	if err := out.write(c, r); err != nil {
		return err
	}
	return gateIfAsked(c, r.Verdict)
}
