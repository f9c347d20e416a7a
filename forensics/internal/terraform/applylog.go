package terraform

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/tidwall/gjson"
)

var (
	stepLine = regexp.MustCompile(`(?:^|\s)` + addressPattern + deposedPattern +
		`: (Destroying|Creating|Modifying|Still destroying|Still creating|Still modifying|Destruction complete|Creation complete|Modifications complete)` +
		`(?:\.\.\.|…| after (\w+))?(?: \[id=(.*?)(?:, \w+ elapsed)?\]\s*$| \(ID: (.*?)(?:, \w+ elapsed)?\))?`)
	errorLine = regexp.MustCompile(`^(?:##\[error\])?\W*Error(?::| applying plan)`)

	completedCount = regexp.MustCompile(`(\d+) (added|changed|destroyed)`)

	stepActions = map[string]tfjson.Action{
		"Destroying": tfjson.ActionDelete, "Still destroying": tfjson.ActionDelete, "Destruction complete": tfjson.ActionDelete,
		"Creating": tfjson.ActionCreate, "Still creating": tfjson.ActionCreate, "Creation complete": tfjson.ActionCreate,
		"Modifying": tfjson.ActionUpdate, "Still modifying": tfjson.ActionUpdate, "Modifications complete": tfjson.ActionUpdate,
	}
)

// applyReader joins the lines of each step by address, since only the first has the whole id.
type applyReader struct {
	file     string
	finished []Apply
	current  Apply
	running  map[stepKey]int
	fromJSON bool
}

type stepKey struct {
	address string
	action  tfjson.Action
}

func (r *applyReader) read(current line) {
	if strings.HasPrefix(current.text, "{") && strings.Contains(current.text, `"@level"`) {
		current = r.unwrapJSON(current)
	}
	text := current.text
	if totals := parseTotals(text); totals != nil {
		if len(r.current.Steps) > 0 {
			r.close()
		}
		r.current.Planned = totals
		return
	}
	switch {
	case strings.Contains(text, "Apply complete!") || strings.Contains(text, "Destroy complete!"):
		r.current.Ended, r.current.Completed = true, parseCompleted(text)
		r.note(current.time)
		r.close()
	case strings.Contains(text, "Error") && errorLine.MatchString(text):
		// A pipeline that cancels the job says so too, but Terraform has not finished then.
		if len(r.current.Steps) > 0 && !strings.Contains(strings.ToLower(text), "operation was cancel") {
			r.current.Ended, r.current.Failed = true, true
			r.note(current.time)
		}
	case strings.Contains(text, "ing...") || strings.Contains(text, "ing…") || strings.Contains(text, " complete"):
		if match := stepLine.FindStringSubmatch(text); match != nil && !strings.HasPrefix(match[2], "data.") {
			r.step(current, match)
		}
	}
}

func parseCompleted(text string) *Totals {
	counts := map[string]int{}
	for _, match := range completedCount.FindAllStringSubmatch(text, -1) {
		counts[match[2]], _ = strconv.Atoi(match[1])
	}
	if _, whole := counts["destroyed"]; !whole {
		return nil
	}
	return &Totals{counts["added"], counts["changed"], counts["destroyed"]}
}

// unwrapJSON turns a line of apply -json into the console line that it carries.
func (r *applyReader) unwrapJSON(current line) line {
	r.fromJSON = true
	current.time, _ = time.Parse(time.RFC3339, gjson.Get(current.text, `\@timestamp`).String())
	current.text = gjson.Get(current.text, `\@message`).String()
	return current
}

func (r *applyReader) step(current line, match []string) {
	address, kind, phase, elapsed, id := match[1], match[2], match[3], match[4], match[5]+match[6]
	key := stepKey{address, stepActions[phase]}
	completes := strings.HasSuffix(phase, "complete")
	starts := !completes && !strings.HasPrefix(phase, "Still")
	if starts && r.current.Ended {
		r.close()
	}
	index, isRunning := r.running[key]
	if starts || !isRunning {
		index = len(r.current.Steps)
		r.current.Steps = append(r.current.Steps, Step{Address: address, Type: kind, Action: key.action, Place: current.place})
		if r.running == nil {
			r.running = map[stepKey]int{}
		}
		r.running[key] = index
	}
	step := &r.current.Steps[index]
	if step.ID == "" {
		step.ID = id
	}
	if starts {
		step.Start = current.time
	}
	if completes {
		step.Done, step.End = true, current.time
		step.Elapsed, _ = time.ParseDuration(elapsed)
		delete(r.running, key)
	}
	r.note(current.time)
}

func (r *applyReader) note(moment time.Time) {
	if moment.IsZero() {
		return
	}
	if r.current.First.IsZero() {
		r.current.First = moment
	}
	r.current.Last = moment
}

func (r *applyReader) close() {
	// Terraform waits for running steps before it reports errors, so the unfinished ones failed.
	for _, index := range r.running {
		r.current.Steps[index].Failed = r.current.Failed
	}
	if len(r.current.Steps) > 0 || r.current.Ended {
		r.current.File = r.file
		r.finished = append(r.finished, r.current)
	}
	r.current, r.running = Apply{}, nil
}

func (r *applyReader) finish() []Apply {
	r.close()
	return r.finished
}
