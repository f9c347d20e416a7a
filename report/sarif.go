package report

import (
	"io"

	"github.com/azforensics/azforensics/forensics/result"
)

type sarifLog struct {
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name string `json:"name"`
		} `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

type sarifResult struct {
	RuleID  string `json:"ruleId"`
	Message struct {
		Text string `json:"text"`
	} `json:"message"`
}

func writeSARIF(w io.Writer, r *result.Result) error {
	run := sarifRun{Results: make([]sarifResult, len(r.Findings))}
	run.Tool.Driver.Name = "azforensics"
	for i, f := range r.Findings {
		run.Results[i].RuleID, run.Results[i].Message.Text = f.Rule, f.Message
	}
	return encodeJSON(w, sarifLog{Version: "2.1.0", Runs: []sarifRun{run}})
}
