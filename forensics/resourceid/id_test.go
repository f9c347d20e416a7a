package resourceid_test

import (
	"strings"
	"testing"

	"github.com/azforensics/azforensics/forensics/resourceid"
)

const (
	group = "/subscriptions/s/resourceGroups/rg"
	vault = group + "/providers/Microsoft.KeyVault/vaults/kv"
)

func TestTypeAndParent(t *testing.T) {
	for _, c := range []struct{ id, kind, parent string }{
		{"/subscriptions/s", "Microsoft.Resources/subscriptions", ""},
		{group, resourceid.GroupType, "/subscriptions/s"},
		{vault, "Microsoft.KeyVault/vaults", group},
		{vault + "/keys/k", "Microsoft.KeyVault/vaults/keys", vault},
		{vault + "/keys/providers", "Microsoft.KeyVault/vaults/keys", vault},
		{vault + "/accessPolicies", "Microsoft.KeyVault/vaults/accessPolicies", vault},
		{vault + "/providers/Microsoft.Authorization/locks/l", "Microsoft.Authorization/locks", vault},
		{"/providers/Microsoft.Management/managementGroups/m", "Microsoft.Management/managementGroups", ""},
	} {
		id := resourceid.From(c.id)
		if id.Type() != c.kind || id.Parent().String() != c.parent {
			t.Errorf("%s: type %q and parent %q, want %q and %q", c.id, id.Type(), id.Parent(), c.kind, c.parent)
		}
	}
}

func TestCaseDoesNotMatter(t *testing.T) {
	loud := resourceid.From(strings.ToUpper(vault))
	if !loud.Equal(resourceid.From(vault)) || !loud.Under(resourceid.From(group)) || loud.Subscription() != "s" {
		t.Errorf("%s is not read as %s", loud, vault)
	}
	for _, other := range []string{strings.ToUpper(vault), strings.ToLower(vault), ""} {
		if got := resourceid.BetterSpelled(resourceid.From(other), resourceid.From(vault)); got.String() != vault {
			t.Errorf("preferred %q", got)
		}
	}
}

func TestUnderNeedsAWholeSegment(t *testing.T) {
	if resourceid.From(vault + "2").Under(resourceid.From(vault)) {
		t.Error("kv2 is not under kv")
	}
}

func TestParseRefusesOtherText(t *testing.T) {
	for _, text := range []string{"", "https://kv.vault.azure.net/secrets/a", "i-0abc"} {
		if _, err := resourceid.Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
