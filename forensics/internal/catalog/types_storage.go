package catalog

import "github.com/azforensics/azforensics/forensics/result"

// Storage accounts and file systems.
var storageTypes = []Type{
	{Name: "Microsoft.ClassicStorage/storageAccounts", HoldsData: true},
	{Name: "Microsoft.DataLakeStore/accounts", HoldsData: true},
	{Name: "Microsoft.ElasticSan/elasticSans", HoldsData: true},
	{Name: "Microsoft.ElasticSan/elasticSans/volumeGroups", HoldsData: true},
	{Name: "Microsoft.ElasticSan/elasticSans/volumeGroups/volumes", HoldsData: true},
	{Name: "Microsoft.NetApp/netAppAccounts", HoldsData: true},
	{Name: "Microsoft.NetApp/netAppAccounts/capacityPools", HoldsData: true},
	{Name: "Microsoft.NetApp/netAppAccounts/capacityPools/volumes", HoldsData: true},
	{Name: "Microsoft.NetApp/netAppAccounts/volumeGroups", HoldsData: true},
	{Name: "Qumulo.Storage/fileSystems", HoldsData: true},
	{
		Name:      "Microsoft.Storage/storageAccounts",
		HoldsData: true,
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: 14 * day, BringsChildren: true,
			How:             "In the portal, open Storage accounts and choose Restore, or ask Microsoft support. It is best effort, and only while no new account has taken the name.",
			Source:          learn + "azure/storage/common/storage-account-recover",
			ForfeitedByName: true,
			NameReuse:       "a new storage account of the same name forfeits the old one and its data",
		},
	},
	{
		Name:         "Microsoft.Storage/storageAccounts/blobServices/containers",
		HoldsData:    true,
		HasDataPlane: true,
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: day, Longest: 365 * day,
			How:     "Restore it if container soft delete was on (1 to 365 days). az storage container list --include-deleted gives the version.",
			Command: "az storage container restore --account-name {top} --name {name} --deleted-version <version>",
			Source:  learn + "cli/azure/storage/container",
		},
	},
	{Name: "Microsoft.Storage/storageAccounts/blobServices/containers/blobs", HoldsData: true},
	{Name: "Microsoft.Storage/storageAccounts/blobServices/containers/immutabilityPolicies", Safeguard: true},
	{
		Name:         "Microsoft.Storage/storageAccounts/fileServices/shares",
		HoldsData:    true,
		HasDataPlane: true,
		Spellings:    []string{"Microsoft.Storage/storageAccounts/fileServices/fileshares"},
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: day, Longest: 365 * day,
			How:     "Restore it if share soft delete was on (1 to 365 days). az storage share-rm list --include-deleted gives the version.",
			Command: "az storage share-rm restore --resource-group {group} --storage-account {top} --name {name} --deleted-version <version>",
			Source:  learn + "cli/azure/storage/share-rm",
		},
	},
	{Name: "Microsoft.Storage/storageAccounts/fileServices/shares/files", HoldsData: true},
	{Name: "Microsoft.Storage/storageAccounts/queueServices/queues", HoldsData: true, HasDataPlane: true},
	{Name: "Microsoft.Storage/storageAccounts/tableServices/tables", HoldsData: true, HasDataPlane: true},
	{Name: "Microsoft.Storage/storageAccounts/tableServices/tables/entities", HoldsData: true},
	{Name: "Microsoft.StorageCache/amlFilesystems", HoldsData: true},
}
