package allow

import (
	"os"
	"strings"
	"testing"

	"github.com/azforensics/azforensics/forensics/result"
)

func TestVersion1StillReads(t *testing.T) {
	text, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	entries, err := Parse(text)
	if want := (Entry{"azurerm_key_vault.scratch", result.CauseTerraform, "Holds test secrets only."}); err != nil || len(entries) != 2 || entries[1] != want {
		t.Errorf("got %v (%v)", entries, err)
	}
}

func TestRefusals(t *testing.T) {
	entry := func(fields string) string { return `{"version": 1, "accepted": [{` + fields + `}]}` }
	for text, want := range map[string]string{
		`{"accepted": []}`:                             "no version",
		`{"version": 2, "novel": 1}`:                   "newer than this azforensics",
		"{\n\"version\" 1}":                            "line 2",
		entry(`"resource": "a.b", "why": "x"`):         `unknown field "why"`,
		entry(`"resource": "a.b", "reason": "x"`):      "entry 1: the cause is one of",
		entry(`"resource": "a.b", "cause": "direct"`):  "no reason",
		entry(`"resource": "a.*", "cause": "direct"`):  "no wildcards",
		entry(`"cause": "terraform", "reason": "any"`): "no resource",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
