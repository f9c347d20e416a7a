package catalog

import "github.com/azforensics/azforensics/forensics/result"

// Keys and identities.
var securityTypes = []Type{
	{Name: "Microsoft.AAD/domainServices", HoldsData: true, Irreplaceable: true},
	{Name: "Microsoft.AzureActiveDirectory/b2cDirectories", HoldsData: true, Irreplaceable: true},
	{Name: "Microsoft.HardwareSecurityModules/dedicatedHSMs", HoldsData: true},
	{
		Name:      "Microsoft.KeyVault/managedHSMs",
		HoldsData: true,
		Purge:     onByDefault("key_vault", "purge_soft_deleted_hardware_security_modules_on_destroy"),
		WayBack: WayBack{
			Prospect: result.ProspectRecoverable, Shortest: 7 * day, Longest: 90 * day, BringsChildren: true, HoldsName: true,
			How:           "Recover the HSM before anything that its keys encrypt.",
			Command:       "az keyvault recover --hsm-name {name} --resource-group {group} --location {location}",
			Source:        learn + "azure/reliability/reliability-managed-hsm",
			RetentionDays: "soft_delete_retention_days",
			ComesFirst:    true,
		},
	},
	{
		Name:         "Microsoft.KeyVault/managedHSMs/keys",
		HoldsData:    true,
		HasDataPlane: true,
		Purge:        onByDefault("key_vault", "purge_soft_deleted_hardware_security_module_keys_on_destroy"),
	},
	{
		Name:      "Microsoft.KeyVault/vaults",
		HoldsData: true,
		Inline: &InlineList{
			Noun: "access policies", Attribute: "access_policy", AttributeKey: "object_id", Property: "accessPolicies", PropertyKey: "objectId",
			Segment: "objectId",
		},
		Purge: onByDefault("key_vault", "purge_soft_delete_on_destroy"),
		WayBack: WayBack{
			Prospect: result.ProspectRecoverable, Shortest: 7 * day, Longest: 90 * day, BringsChildren: true, HoldsName: true,
			How:           "Recover the vault before anything that its keys encrypt. Its role assignments do not come back.",
			Command:       "az keyvault recover --name {name}",
			Source:        learn + "azure/key-vault/general/soft-delete-overview",
			RetentionDays: "soft_delete_retention_days",
			ComesFirst:    true,
		},
	},
	{
		Name:         "Microsoft.KeyVault/vaults/certificates",
		HoldsData:    true,
		HasDataPlane: true,
		Purge:        onByDefault("key_vault", "purge_soft_deleted_certificates_on_destroy"),
	},
	{
		Name:         "Microsoft.KeyVault/vaults/keys",
		HoldsData:    true,
		HasDataPlane: true,
		Purge:        onByDefault("key_vault", "purge_soft_deleted_keys_on_destroy"),
	},
	{
		Name:         "Microsoft.KeyVault/vaults/secrets",
		HoldsData:    true,
		HasDataPlane: true,
		Purge:        onByDefault("key_vault", "purge_soft_deleted_secrets_on_destroy"),
	},
	{
		Name:          "Microsoft.ManagedIdentity/userAssignedIdentities",
		Irreplaceable: true,
		WayBack:       noWayBack("An identity cannot be restored. A new one has a new principal id, so grant its roles again.", "entra/identity/managed-identities-azure-resources/managed-identities-faq"),
	},
}
