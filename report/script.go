package report

import (
	"bufio"
	"fmt"

	"github.com/azforensics/azforensics/forensics/result"
)

func writeScript(out *bufio.Writer, r *result.Result) {
	out.WriteString("#!/bin/sh\n")
	for _, step := range r.Recovery {
		fmt.Fprintf(out, "# %s: %s\n", inert(step.ResourceID), inert(step.How))
	}
}
