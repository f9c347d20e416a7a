package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/azforensics/azforensics/forensics"
	"github.com/azforensics/azforensics/forensics/result"
)

func driftCommands() []*cli.Command {
	window := []cli.Flag{
		&cli.StringFlag{Name: "from", Category: scopeCategory, Usage: "count only events since `TIME`, such as that of the last apply"},
		&cli.StringFlag{Name: "to", Category: scopeCategory, Usage: "count only events up to `TIME`", DefaultText: "the plan's timestamp"},
	}
	return []*cli.Command{{
		Name:      "drift",
		Usage:     `who is behind each "changed outside of Terraform"`,
		ArgsUsage: "PLAN.json [EVIDENCE...]",
		Description: `PLAN.json is from terraform show -json. With the Activity Log it also says who made each change.

Examples:
   azforensics drift plan.json
   azforensics drift plan.json activity-log.json --detailed-exitcode`,
		Flags:  slices.Concat(window, placeFlags(), liveFlags(), readerFlags(), outputFlags(), []cli.Flag{namesFlag(), nowFlag(), detailedExitFlag()}),
		Action: explainDrift,
	}}
}

func explainDrift(c *cli.Context) error {
	return answer(c, func(evidence *forensics.Evidence, q question) (*result.Result, error) {
		return forensics.Drift(evidence, forensics.DriftOptions{Scope: q.scope, Now: q.now})
	})
}
