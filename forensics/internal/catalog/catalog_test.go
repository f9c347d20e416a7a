package catalog

import (
	"encoding/csv"
	"os"
	"strings"
	"testing"

	"github.com/azforensics/azforensics/internal/sharedtest"
)

func TestCompleteModeDeletes(t *testing.T) {
	for resourceType, want := range map[string][2]bool{
		"Microsoft.Network/routeTables":                             {true, true},
		"MICROSOFT.SQL/SERVERS/DATABASES":                           {true, true},
		"Microsoft.Sql/servers/firewallRules":                       {false, true},
		"Microsoft.Storage/storageAccounts/blobServices/containers": {false, true},
		"Microsoft.Authorization/roleAssignments":                   {false, true},
		"Microsoft.Insights/diagnosticSettings":                     {false, true},
		"Microsoft.Resources/deployments":                           {false, true},
		"Microsoft.CognitiveServices/accounts/projects":             {true, false},
		"Contoso.Widgets/widgets":                                   {true, false},
		"Contoso.Widgets/widgets/parts":                             {false, false},
		"":                                                          {false, false},
	} {
		if deletes, known := CompleteModeDeletes(resourceType); [2]bool{deletes, known} != want {
			t.Errorf("%q: deletes, known = %v, %v; want %v", resourceType, deletes, known, want)
		}
	}
}

func TestCompleteModeAgreesWithReference(t *testing.T) {
	file, err := os.Open(sharedtest.Path(t, "corpus/reference/complete-mode-deletion.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 2000 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	for _, row := range rows[1:] {
		resourceType := strings.ReplaceAll(row[0]+"/"+row[1], " ", "")
		if deletes, known := CompleteModeDeletes(resourceType); !known || deletes != (row[2] == "TRUE") {
			t.Errorf("%s: deletes, known = %v, %v; the reference says %s", resourceType, deletes, known, row[2])
		}
	}
}

func TestHoldsData(t *testing.T) {
	for resourceType, want := range map[string]bool{
		"Microsoft.Storage/storageAccounts":   true,
		"microsoft.sql/servers/databases":     true,
		"Microsoft.Sql/servers/firewallRules": false,
		"Microsoft.Network/virtualNetworks":   false,
		"sql/servers":                         false,
	} {
		if got := HoldsData(resourceType); got != want {
			t.Errorf("HoldsData(%q) = %v", resourceType, got)
		}
	}
}
