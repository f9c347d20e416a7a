package report

import (
	"fmt"
	"math"
	"regexp"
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
	if text := progress(r); text != "" {
		out.put("#\n")
		comment(out, text)
	}
	out.put(scriptHelpers)
	hasCommands := func(s *result.Recovery) bool { return isStep(s) || len(s.First)+len(s.Then) > 0 }
	steps, offered := stepsWhere(r, hasCommands), map[string]bool{}
	for i, step := range steps {
		scriptStep(out, i+1, step, offered)
	}
	if len(steps) == 0 {
		out.put("\necho 'No resource in this report has a known way back.'\n")
	}
	rest := stepsWhere(r, func(s *result.Recovery) bool { return !hasCommands(s) })
	for _, alike := range groupBy(rest, scriptHeading) {
		out.put("\n")
		comment(out, scriptHeading(alike[0]))
		for _, step := range alike {
			fmt.Fprintf(out, "#   %s\n", inert(step.ResourceID))
			scriptWas(out, step)
		}
	}
	if slices.ContainsFunc(r.Recovery, func(step result.Recovery) bool { return step.Terraform != nil }) {
		out.put("\nby_hand 'Before the next apply, run azforensics again with --output recover.tf, and follow that file.'\n")
	}
	out.put("\nexit \"$failed\"\n")
}

func scriptHeading(step *result.Recovery) string {
	switch {
	case step.Need == result.NeedNothing:
		return "Meant to go."
	case step.Need == result.NeedRebuild && step.Status != result.StatusBack:
		return "Only to rebuild. What a re-apply does: " + reapplyWords[step.Reapply] + "."
	}
	return standing(step) + ". " + step.How
}

func scriptWas(out output, step *result.Recovery) {
	isKnownToTerraform := step.Need == result.NeedRebuild && step.Reapply == result.ReapplyRebuilds
	if step.Need == result.NeedNothing || isKnownToTerraform {
		return
	}
	for _, text := range wasLines(step.Was, math.MaxInt) {
		fmt.Fprintf(out, "#     was: %s\n", inert(text))
	}
}

func stepTitle(step *result.Recovery) string {
	title := shortName(step.ResourceID) + " (" + shortType(step.ResourceType) + ")"
	switch {
	case step.Prospect.Open():
		title += ": " + strings.ToLower(standing(step)) + deadlineNote(*step)
	case step.Status == result.StatusBack:
		title += ": back"
	}
	if step.Need == result.NeedNothing {
		title += ", and was meant to go"
	}
	return title
}

// scriptStep leaves out a command that an earlier step has offered, such as a list that several need.
func scriptStep(out output, position int, step *result.Recovery, offered map[string]bool) {
	title := stepTitle(step)
	out.put("\n")
	comment(out, fmt.Sprintf("%d. %s", position, title))
	comment(out, step.How)
	comment(out, step.Source)
	scriptWas(out, step)
	toFillIn := fmt.Sprintf("%s. Fill in the command of step %d in this script.", title, position)
	others := func(commands []result.ShellCommand) {
		for _, command := range commands {
			if !offered[command.Command] {
				offered[command.Command] = true
				comment(out, command.Why)
				offer(out, command.Arguments, command.Why, toFillIn)
			}
		}
	}
	others(step.First)
	if isStep(step) {
		offer(out, step.Arguments, title+". "+step.How, toFillIn)
	}
	others(step.Then)
}

// commandBlank is at the start of an argument, or inside an address or JSON.
var commandBlank = regexp.MustCompile(`^<|<[a-z-]+>`)

// offer writes a command, or what to say instead when it is none or has a blank.
// The words are quoted here, not taken from Command, so that no text in a saved result is code.
func offer(out output, words []string, ifNone, ifBlank string) {
	arguments := make([]string, len(words))
	for i, word := range words {
		arguments[i] = inert(word)
	}
	switch command := shellescape.QuoteCommand(arguments); {
	case len(arguments) == 0 || arguments[0] != "az":
		fmt.Fprintf(out, "by_hand %s\n", shellescape.Quote(inert(ifNone)))
	case slices.ContainsFunc(arguments, commandBlank.MatchString) || !slices.Equal(arguments, words):
		fmt.Fprintf(out, "by_hand %s\n# offer %s\n", shellescape.Quote(inert(ifBlank)), command)
	default:
		fmt.Fprintf(out, "offer %s\n", command)
	}
}

func comment(out output, text string) {
	for text := range strings.Lines(wordwrap.WrapString(inert(text), 96)) {
		fmt.Fprintf(out, "# %s\n", strings.TrimSpace(text))
	}
}
