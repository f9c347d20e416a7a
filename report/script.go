package report

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/mitchellh/go-wordwrap"

	"github.com/azforensics/azforensics/forensics/result"
)

const scriptHelpers = `
failed=0

# offer shows a command, and runs it only when the answer is y.
offer() {
	printf '\n%s\nRun it? [y/N] ' "$*"
	read -r answer || answer=
	case $answer in
	y | Y) "$@" || failed=1 ;;
	esac
}

# by_hand prints a step that is left to you.
by_hand() {
	printf '\nBY HAND: %s\n' "$*"
}
`

// writeScript offers the recovery plan as a POSIX shell script that asks before each command.
func writeScript(out output, r *result.Result) {
	out.put("#!/bin/sh\n")
	comment(out, "Recovery steps from azforensics, as of "+minuteStamp(r.Now)+" UTC. Read them first: they change Azure. The script asks before each command, and skips those that have a <blank> to fill in.")
	out.put("#\n")
	comment(out, r.Summary.Headline)
	for _, caution := range r.Summary.Cautions {
		out.put("#\n")
		comment(out, "CAUTION: "+caution.Message)
	}
	out.put(scriptHelpers)
	var rest []*result.Recovery
	steps := 0
	for i := range r.Recovery {
		if step := &r.Recovery[i]; isStep(step) {
			steps++
			scriptStep(out, steps, step)
		} else {
			rest = append(rest, step)
		}
	}
	if steps == 0 {
		out.put("\necho 'No resource in this report has a known way back.'\n")
	}
	for _, alike := range groupBy(rest, func(s *result.Recovery) [2]string { return [2]string{string(s.Prospect), s.How} }) {
		out.put("\n")
		comment(out, prospectWords[alike[0].Prospect]+". "+alike[0].How)
		for _, step := range alike {
			fmt.Fprintf(out, "#   %s\n", inert(step.ResourceID))
		}
	}
	out.put("\nexit \"$failed\"\n")
}

func scriptStep(out output, position int, step *result.Recovery) {
	title := shortName(step.ResourceID) + " (" + shortType(step.ResourceType) + ")"
	if step.Prospect.Open() {
		title += ": " + strings.ToLower(prospectWords[step.Prospect]) + deadlineNote(*step)
	}
	out.put("\n")
	comment(out, fmt.Sprintf("%d. %s", position, title))
	comment(out, step.How)
	comment(out, step.Source)
	// The words are quoted here, not taken from Command, so that no text in a saved result is code.
	arguments := make([]string, len(step.Arguments))
	for i, argument := range step.Arguments {
		arguments[i] = inert(argument)
	}
	isBlank := func(argument string) bool { return strings.HasPrefix(argument, "<") }
	switch command := shellescape.QuoteCommand(arguments); {
	case len(arguments) == 0 || arguments[0] != "az":
		fmt.Fprintf(out, "by_hand %s\n", shellescape.Quote(inert(title+". "+step.How)))
	case slices.ContainsFunc(arguments, isBlank) || !slices.Equal(arguments, step.Arguments):
		fmt.Fprintf(out, "by_hand %s\n# offer %s\n", shellescape.Quote(inert(fmt.Sprintf("%s. Fill in the command of step %d in this script.", title, position))), command)
	default:
		fmt.Fprintf(out, "offer %s\n", command)
	}
}

func comment(out output, text string) {
	for text := range strings.Lines(wordwrap.WrapString(inert(text), 96)) {
		fmt.Fprintf(out, "# %s\n", strings.TrimSpace(text))
	}
}
