package delivery

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/azforensics/azforensics/forensics/result"
)

// Chat tools refuse a message of more than a few thousand characters, or a body of more than 28 KB.
const (
	longestText   = 3500
	longestLine   = 600
	mostFindings  = 15
	messageFormat = 1
)

// message is a stored format while it waits in the outbox.
type message struct {
	Text    string         `json:"text"`
	Version int            `json:"version"`
	Time    time.Time      `json:"time"`
	Verdict result.Verdict `json:"verdict"`
	// Findings are the worst of FindingCount.
	Findings     []finding `json:"findings"`
	FindingCount int       `json:"finding_count"`
	GapCount     int       `json:"gap_count"`
}

type finding struct {
	Rule          string          `json:"rule"`
	Severity      result.Severity `json:"severity"`
	Message       string          `json:"message"`
	ResourceID    string          `json:"resource_id"`
	ResourceCount int             `json:"resource_count"`
}

// Message returns the webhook's JSON for a result, or nil if it has no finding and no gap.
func Message(r *result.Result) ([]byte, error) {
	if len(r.Findings)+len(r.Gaps) == 0 {
		return nil, nil
	}
	m := message{Version: messageFormat, Time: r.Now, Verdict: r.Verdict, Findings: []finding{}, FindingCount: len(r.Findings), GapCount: len(r.Gaps)}
	var lines []string
	for i, f := range r.Findings {
		lines = append(lines, fmt.Sprintf("%s: %s (%s)", strings.ToUpper(string(f.Severity)), f.Message, f.Rule))
		if i < mostFindings {
			m.Findings = append(m.Findings, finding{f.Rule, f.Severity, clip(f.Message), f.ResourceID, len(f.Resources)})
		}
	}
	for _, gap := range r.Gaps {
		lines = append(lines, fmt.Sprintf("GAP: %s (%s)", gap.Message, gap.Code))
	}
	m.Text = fmt.Sprintf("azforensics audit at %s UTC: %s. New findings: %d. Gaps: %d.", r.Now.UTC().Format("2006-01-02 15:04"), r.Verdict, len(r.Findings), len(r.Gaps))
	for i, line := range lines {
		if line = "\n• " + chatText(clip(line)); len(m.Text)+len(line) > longestText {
			m.Text += fmt.Sprintf("\nThe report has %d more.", len(lines)-i)
			break
		}
		m.Text += line
	}
	return json.Marshal(m)
}

func clip(text string) string {
	if len(text) <= longestLine {
		return text
	}
	return strings.ToValidUTF8(text[:longestLine], "") + "…"
}

// chatMarkup is what would let a resource's name form a link or call everyone in a channel.
var chatMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "](", "] (", " @", " @\u200b")

func chatText(text string) string {
	return chatMarkup.Replace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text))
}
