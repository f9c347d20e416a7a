package result

// Audit is what an audit knows beyond its new findings.
type Audit struct {
	// StartedAfresh is true when there was no earlier state to go on from.
	StartedAfresh bool `json:"started_afresh"`
}
