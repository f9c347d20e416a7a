package result

// PostMortem is the part of the review that the evidence can write. A part that
// it cannot write is "".
type PostMortem struct {
	Title  string `json:"title"`
	Impact string `json:"impact"`
	// RootCause is the standing weakness, and Trigger what set it off this time.
	RootCause    string `json:"root_cause"`
	Trigger      string `json:"trigger"`
	WhyNotInPlan string `json:"why_not_in_plan"`
	Detection    string `json:"detection"`
	// Gate is null when the evidence holds no plan from before the deletions.
	Gate    *Gate    `json:"gate"`
	Actions []Action `json:"actions"`
}

// Gate is what a pre-flight check of the plan alone would have done.
type Gate struct {
	Outcome     GateOutcome `json:"outcome"`
	Explanation string      `json:"explanation"`
	// Findings are those that the check would have printed, without their lists of resources.
	Findings []Finding `json:"findings"`
}

// GateOutcome is whether a pre-flight check would have kept the incident from happening.
type GateOutcome string

// GateUndecided is an inconclusive check, which stops a pipeline too. GateBypassed
// is for deletions that did not come from the plan.
const (
	GateStopped   GateOutcome = "stopped"
	GateUndecided GateOutcome = "undecided"
	GatePassed    GateOutcome = "passed"
	GateBypassed  GateOutcome = "bypassed"
)

// Action is one change that would keep the incident from happening again.
type Action struct {
	Code  string `json:"code"`
	Title string `json:"title"`
	Why   string `json:"why"`
	// Change is the change itself, in Language: "hcl" or "sh".
	Change   string `json:"change"`
	Language string `json:"language"`
}
