package result

// PostMortem is the part of the review that the evidence can write.
type PostMortem struct {
	RootCause string `json:"root_cause"`
	Trigger   string `json:"trigger"`
}
