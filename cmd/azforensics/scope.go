package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/azforensics/azforensics/forensics/result"
	"github.com/azforensics/azforensics/internal/timetext"
)

const (
	scopeCategory = "What to look at:"
	beforeApply   = time.Hour
	afterApply    = 4 * time.Hour
)

// question is what the scope flags ask.
type question struct {
	scope result.Scope
	now   time.Time
	// notes say how the flags were read, for the report.
	notes []string
}

func windowFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "at", Category: scopeCategory, Usage: "`TIME` of the apply; the window is 1 hour before to 4 hours after"},
		&cli.StringFlag{Name: "from", Category: scopeCategory, Usage: "start the window at `TIME`"},
		&cli.StringFlag{Name: "to", Category: scopeCategory, Usage: "end the window at `TIME`"},
		&cli.StringFlag{Name: "principal", Category: scopeCategory, Usage: "the apply's identity: object `ID`, application id or name"},
	}
}

func placeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "subscription", Category: scopeCategory, Usage: "only this subscription `ID`; repeatable"},
		&cli.StringSliceFlag{Name: "resource-group", Aliases: []string{"g"}, Category: scopeCategory, Usage: "only the group of this `NAME`; repeatable"},
		&cli.StringSliceFlag{Name: "resource", Category: scopeCategory, Usage: "only this `RESOURCE` (id, name or Terraform address) and what went with it; repeatable"},
	}
}

func nowFlag() cli.Flag {
	return &cli.StringFlag{Name: "now", Category: outputCategory, Usage: "count deadlines against `TIME`", DefaultText: "the clock"}
}

// readQuestion reads whichever of the scope flags the command has.
func readQuestion(c *cli.Context) (question, error) {
	q := question{now: time.Now().UTC().Truncate(time.Second), scope: result.Scope{
		Principal:      c.String("principal"),
		Subscriptions:  c.StringSlice("subscription"),
		ResourceGroups: c.StringSlice("resource-group"),
		Resources:      c.StringSlice("resource"),
	}}
	var now *time.Time
	for _, flag := range []struct {
		name string
		into **time.Time
	}{{"at", &q.scope.At}, {"from", &q.scope.From}, {"to", &q.scope.To}, {"now", &now}} {
		if !c.IsSet(flag.name) {
			continue
		}
		moment, zoned, err := timetext.Parse(c.String(flag.name))
		if err != nil {
			return q, fmt.Errorf("--%s: %w", flag.name, err)
		}
		if !zoned {
			q.notes = append(q.notes, fmt.Sprintf("--%s has no time zone and was read as UTC: %s.", flag.name, moment.Format(time.RFC3339)))
		}
		*flag.into = &moment
	}
	if now != nil {
		q.now = *now
	}
	if at := q.scope.At; at != nil {
		if q.scope.From == nil {
			q.scope.From = new(at.Add(-beforeApply))
		}
		if q.scope.To == nil {
			q.scope.To = new(at.Add(afterApply))
		}
	}
	if q.scope.From != nil && q.scope.To != nil && q.scope.To.Before(*q.scope.From) {
		return q, errors.New("the window ends before it starts: check --from and --to")
	}
	return q, nil
}
