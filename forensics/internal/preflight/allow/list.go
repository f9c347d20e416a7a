// Package allow reads the list of deletions that a review has accepted.
package allow

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/azforensics/azforensics/forensics/result"
)

// Version is that of the format.
const Version = 1

// Entry accepts the loss of one resource to one cause.
type Entry struct {
	// Resource is an Azure id or a Terraform address.
	Resource string       `json:"resource"`
	Cause    result.Cause `json:"cause"`
	Reason   string       `json:"reason"`
}

var causes = []result.Cause{result.CauseCompleteMode, result.CauseTerraform, result.CauseStack, result.CauseDirect}

const shape = `{"version": 1, "accepted": [{"resource": "ID OR ADDRESS", "cause": "complete-mode", "reason": "WHY"}]}`

// Parse reads a list, given as UTF-8 JSON with comments allowed.
func Parse(text []byte) ([]Entry, error) {
	// A comment on the last line needs its line break.
	strict, err := hujson.Standardize(append(slices.Clone(text), '\n'))
	if err != nil {
		return nil, fmt.Errorf("not valid JSON: %s\nhint: an allow-list looks like %s", strings.TrimPrefix(err.Error(), "hujson: "), shape)
	}
	var list struct {
		Version  int     `json:"version"`
		Accepted []Entry `json:"accepted"`
	}
	decoder := json.NewDecoder(bytes.NewReader(strict))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&list)
	switch {
	case list.Version > Version:
		return nil, fmt.Errorf("version %d of the allow-list is newer than this azforensics, which reads version %d", list.Version, Version)
	case err != nil:
		return nil, fmt.Errorf("%s\nhint: an allow-list looks like %s", strings.TrimPrefix(err.Error(), "json: "), shape)
	case list.Version != Version:
		return nil, fmt.Errorf("the allow-list has no version\nhint: it looks like %s", shape)
	}
	for i := range list.Accepted {
		if err := list.Accepted[i].check(); err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return list.Accepted, nil
}

func (e *Entry) check() error {
	e.Resource, e.Reason = strings.TrimSpace(e.Resource), strings.TrimSpace(e.Reason)
	e.Cause = result.Cause(strings.ToLower(strings.TrimSpace(string(e.Cause))))
	switch {
	case e.Resource == "":
		return errors.New("it names no resource")
	case strings.Contains(e.Resource, "*") && !strings.Contains(e.Resource, `["`) && !strings.Contains(strings.ToLower(e.Resource), "dnszones/"):
		return errors.New("each entry is for one resource, so there are no wildcards")
	case !slices.Contains(causes, e.Cause):
		return fmt.Errorf("the cause is one of %v, not %q\nhint: --format csv gives each resource's id and cause", causes, e.Cause)
	case e.Reason == "":
		return errors.New("it gives no reason")
	}
	return nil
}
