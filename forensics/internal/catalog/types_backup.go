package catalog

import "github.com/azforensics/azforensics/forensics/result"

// Backups and their vaults.
var backupTypes = []Type{
	{Name: "Microsoft.Compute/restorePointCollections", HoldsData: true, Backup: true},
	{Name: "Microsoft.Compute/restorePointCollections/restorePoints", HoldsData: true, Backup: true},
	{Name: "Microsoft.Compute/snapshots", HoldsData: true, Backup: true},
	{Name: "Microsoft.DataProtection/backupVaults", HoldsData: true, Backup: true},
	{Name: "Microsoft.DataProtection/backupVaults/backupInstances", HoldsData: true, Backup: true},
	{Name: "Microsoft.DataProtection/resourceGuards", Safeguard: true},
	{Name: "Microsoft.DBforMySQL/flexibleServers/backups", HoldsData: true, Backup: true},
	{Name: "Microsoft.DBforPostgreSQL/flexibleServers/backups", HoldsData: true, Backup: true},
	{Name: "Microsoft.NetApp/netAppAccounts/backupVaults", HoldsData: true, Backup: true},
	{Name: "Microsoft.NetApp/netAppAccounts/backupVaults/backups", HoldsData: true, Backup: true},
	{Name: "Microsoft.NetApp/netAppAccounts/capacityPools/volumes/snapshots", HoldsData: true, Backup: true},
	{
		Name:      "Microsoft.RecoveryServices/vaults",
		HoldsData: true,
		Backup:    true,
		Purge:     offByDefault("recovery_service", "purge_protected_items_from_vault_on_destroy"),
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: 14 * day, Longest: 180 * day, BringsChildren: true,
			How:    "Soft delete keeps backups for 14 to 180 days. No command is known for the vault itself: use the portal or ask Microsoft support.",
			Source: learn + "azure/backup/secure-by-default",
		},
	},
	{
		Name:      "Microsoft.RecoveryServices/vaults/backupFabrics/protectionContainers/protectedItems",
		HoldsData: true,
		Backup:    true,
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: 14 * day, Longest: 180 * day,
			How:    "Soft delete keeps the item for 14 to 180 days. Bring it back with az backup protection undelete.",
			Source: learn + "azure/backup/secure-by-default",
		},
	},
	{Name: "Microsoft.RecoveryServices/vaults/backupResourceGuardProxies", Safeguard: true},
	{Name: "Microsoft.RecoveryServices/vaults/replicationFabrics/replicationProtectionContainers/replicationProtectedItems", HoldsData: true, Backup: true},
	{Name: "Microsoft.Sql/locations/longTermRetentionManagedInstances/longTermRetentionDatabases/longTermRetentionManagedInstanceBackups", HoldsData: true, Backup: true},
	{Name: "Microsoft.Sql/locations/longTermRetentionServers/longTermRetentionDatabases/longTermRetentionBackups", HoldsData: true, Backup: true},
}
