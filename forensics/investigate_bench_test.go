package forensics_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/azforensics/azforensics/forensics"
)

// sweeps writes a log of deployments that each take 20 resources, and their records.
func sweeps(deployments, groups int) fstest.MapFS {
	var log, records strings.Builder
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	types := []string{"Microsoft.Compute/disks", "Microsoft.Compute/virtualMachines", "Microsoft.Network/networkInterfaces", "Microsoft.Storage/storageAccounts"}
	for i := range deployments {
		group := fmt.Sprintf("/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/rg%d/providers/", i%groups)
		at := start.Add(time.Duration(i) * time.Minute)
		event := func(resourceType, name, verb, status string, seconds int) {
			fmt.Fprintf(&log, `{"eventTimestamp":%q,"operationName":{"value":"%s/%s"},"status":{"value":%q},"resourceId":"%s%s/%s","correlationId":"c%d","caller":"pipeline"}`+"\n",
				at.Add(time.Duration(seconds)*time.Second).Format(time.RFC3339), resourceType, verb, status, group, resourceType, name, i)
		}
		event("Microsoft.Resources/deployments", fmt.Sprint("d", i), "write", "Started", 0)
		for j := range 20 {
			event(types[j%len(types)], fmt.Sprintf("r%d-%d", i, j), "delete", "Started", 10+j)
			event(types[j%len(types)], fmt.Sprintf("r%d-%d", i, j), "delete", "Succeeded", 40+j)
		}
		event("Microsoft.Resources/deployments", fmt.Sprint("d", i), "write", "Succeeded", 300)
		fmt.Fprintf(&records, `{"id":"%sMicrosoft.Resources/deployments/d%d","properties":{"mode":"Complete","provisioningState":"Succeeded","timestamp":%q,"duration":"PT5M","correlationId":"c%[2]d"}}`+"\n",
			group, i, at.Add(5*time.Minute).Format(time.RFC3339))
	}
	return fstest.MapFS{"log": {Data: []byte(log.String())}, "records": {Data: []byte(records.String())}}
}

// BenchmarkAttribution times all of Investigate after loading. Ten times the deletions should take about ten times as long.
func BenchmarkAttribution(b *testing.B) {
	for _, size := range []struct{ deployments, groups int }{{500, 50}, {5000, 50}, {5000, 1}} {
		b.Run(fmt.Sprintf("deletions=%d/deployments=%d/groups=%d", 20*size.deployments, size.deployments, size.groups), func(b *testing.B) {
			evidence := loadFiles(b, sweeps(size.deployments, size.groups))
			for b.Loop() {
				if r := forensics.Investigate(evidence, forensics.InvestigateOptions{}); len(r.Deletions) != 20*size.deployments {
					b.Fatalf("%d deletions", len(r.Deletions))
				}
			}
		})
	}
}
