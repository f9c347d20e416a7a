package forensics_test

import (
	"encoding/json"
	"fmt"
	"io"
	"testing"
	"testing/fstest"

	"github.com/azforensics/azforensics/forensics"
	"github.com/azforensics/azforensics/report"
)

// sweptEstate is a plan of so many disks in one group, with their resource list, and
// a Complete-mode template that declares eight in a hundred of them.
func sweptEstate(b *testing.B, size int) fstest.MapFS {
	type object = map[string]any
	encode := func(v any) []byte {
		text, err := json.Marshal(v)
		if err != nil {
			b.Fatal(err)
		}
		return text
	}
	var changes, states, listed, declared []object
	for i := range size {
		name := fmt.Sprint("disk-", i)
		id := "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg/providers/Microsoft.Compute/disks/" + name
		values := object{
			"id": id, "name": name, "resource_group_name": "rg", "location": "westeurope", "create_option": "Empty", "disk_size_gb": 100,
			"storage_account_type": "Standard_LRS", "zone": "", "encryption_settings": []any{}, "timeouts": nil, "tags": object{"environment": "prod"},
		}
		entry := func(key string, v any) object {
			return object{"address": fmt.Sprintf("azurerm_managed_disk.data[%d]", i), "mode": "managed", "type": "azurerm_managed_disk", "name": "data", "index": i, key: v}
		}
		changes = append(changes, entry("change", object{"actions": []string{"no-op"}, "before": values, "after": values, "after_unknown": object{}}))
		states, listed = append(states, entry("values", values)), append(listed, object{"id": id, "name": name})
		if i < size*8/100 {
			declared = append(declared, object{"type": "Microsoft.Compute/disks", "name": fmt.Sprintf("[format('{0}-{1}', variables('prefix'), %d)]", i)})
		}
	}
	changes = append(changes, object{
		"address": "azurerm_resource_group_template_deployment.all", "mode": "managed", "type": "azurerm_resource_group_template_deployment",
		"change": object{"actions": []string{"create"}, "after": object{
			"name": "all", "resource_group_name": "rg", "deployment_mode": "Complete",
			"template_content": string(encode(object{"variables": object{"prefix": "disk"}, "resources": declared})),
		}},
	})
	state := object{"root_module": object{"resources": states}}
	return fstest.MapFS{
		"resources.json": {Data: encode(listed)},
		"plan.json": {Data: encode(object{
			"format_version": "1.2", "planned_values": state, "resource_changes": changes, "prior_state": object{"format_version": "1.0", "values": state},
		})},
	}
}

// BenchmarkPreflight times the whole command: reading, the check, and JSON output.
func BenchmarkPreflight(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			files := sweptEstate(b, size)
			b.ReportAllocs()
			for b.Loop() {
				evidence, err := forensics.Load(b.Context(), []string{"."}, forensics.LoadOptions{FS: files})
				if err != nil {
					b.Fatal(err)
				}
				r, err := forensics.Preflight(evidence, forensics.PreflightOptions{})
				if err != nil || len(r.Findings) != 1 || len(r.Findings[0].Resources) != size*92/100 {
					b.Fatalf("unexpected result (%v)", err)
				}
				if err := report.Write(io.Discard, r, report.JSON, report.Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(len(files["plan.json"].Data))/1e6, "plan-MB")
		})
	}
}
