package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/azforensics/azforensics/forensics/result"
)

// Exit statuses follow terraform plan -detailed-exitcode, whatever the format.
const (
	exitClean        = 0
	exitError        = 1
	exitFindings     = 2
	exitInconclusive = 3
)

// verdictStatus travels up as an error, but the report has already said it all.
type verdictStatus int

func (s verdictStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// gate ends a command with the status of its verdict.
func gate(verdict result.Verdict) error {
	switch verdict {
	case result.VerdictClean:
		return nil
	case result.VerdictFindings:
		return verdictStatus(exitFindings)
	}
	return verdictStatus(exitInconclusive)
}

func detailedExitFlag() cli.Flag {
	return &cli.BoolFlag{Name: "detailed-exitcode", Category: outputCategory, Usage: "exit 2 for findings and 3 when inconclusive", DisableDefaultText: true}
}

// gateIfAsked is for the commands that exit 0 once they have reported.
func gateIfAsked(c *cli.Context, verdict result.Verdict) error {
	if c.Bool("detailed-exitcode") {
		return gate(verdict)
	}
	return nil
}
