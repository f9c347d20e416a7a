package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/azforensics/azforensics/forensics/result"
	"github.com/azforensics/azforensics/internal/auditstate"
	"github.com/azforensics/azforensics/internal/delivery"
	"github.com/azforensics/azforensics/internal/redact"
	"github.com/azforensics/azforensics/report"
)

const webhookVariable = "AZFORENSICS_WEBHOOK"

// recipients are where an audit goes besides its outputs. Either may be nil.
type recipients struct {
	webhook *delivery.Webhook
	summary *delivery.JobSummary
}

func readRecipients(c *cli.Context) (to recipients, err error) {
	// The parser is not told of the variable, so that no help text or error of its own can show it.
	if address := cmp.Or(c.String("webhook"), os.Getenv(webhookVariable)); address != "" {
		if to.webhook, err = delivery.NewWebhook(address); err != nil {
			return to, fmt.Errorf("%w\nhint: check --webhook or $%s; its value is not shown, as it is a secret", err, webhookVariable)
		}
	}
	if c.Bool("job-summary") {
		if to.summary, err = delivery.FindJobSummary(os.Getenv); err != nil {
			return to, fmt.Errorf("--job-summary: %w", err)
		}
	}
	return to, nil
}

// prepare writes the job summary and queues the webhook's message. deliver sends that, after any that earlier runs left.
func (to recipients) prepare(job *auditJob, out outputs, r *result.Result) (deliver func() error, err error) {
	if out.redact && (to.summary != nil || to.webhook != nil) {
		r = redact.Result(r)
	}
	if to.summary != nil {
		// The agent reads commands from both streams, and only text can take one more line.
		commands := job.App.ErrWriter
		if out.format == report.Text {
			commands = job.App.Writer
		}
		if err := to.summary.Write(r, commands); err != nil {
			return nil, fmt.Errorf("--job-summary: %w", err)
		}
	}
	nothing := func() error { return nil }
	if to.webhook == nil {
		return nothing, nil
	}
	send := func(message []byte) error { return to.webhook.Send(job.Context.Context, message) }
	message, err := delivery.Message(r)
	switch {
	case err != nil || job.store == nil && message == nil:
		return nothing, err
	case job.store == nil:
		return func() error { return send(message) }, nil
	case message != nil:
		var dropped int
		if dropped, err = job.store.Queue(message); dropped > 0 {
			warn(job.Context, fmt.Errorf("the outbox holds at most %d messages, so its oldest was dropped undelivered", auditstate.MostQueued))
		}
	}
	return func() error { return job.store.Deliver(send) }, err
}

func warn(c *cli.Context, err error) {
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(c.App.ErrWriter, "azforensics:", plain(line))
	}
}
