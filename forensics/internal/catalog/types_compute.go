package catalog

import "github.com/azforensics/azforensics/forensics/result"

// Machines, disks, images and clusters.
var computeTypes = []Type{
	{Name: "Microsoft.Compute/diskEncryptionSets", HoldsData: true},
	{
		Name:      "Microsoft.Compute/disks",
		HoldsData: true,
		WayBack:   fromBackup,
	},
	{Name: "Microsoft.Compute/galleries", HoldsData: true},
	{Name: "Microsoft.Compute/galleries/images/versions", HoldsData: true},
	{Name: "Microsoft.Compute/images", HoldsData: true},
	{
		Name: "Microsoft.Compute/virtualMachines",
		Dependants: []Dependant{
			{Type: "Microsoft.Compute/disks", Everyday: true, Names: []string{"{name}_osdisk_", "{name}_disk1_", "{name}_disk2_", "{name}_datadisk_"}},
			{Type: "Microsoft.Network/networkInterfaces", Everyday: true},
			{Type: "Microsoft.Network/publicIPAddresses", Everyday: true},
		},
		WayBack: fromBackup,
	},
	{
		Name:      "Microsoft.ContainerRegistry/registries",
		HoldsData: true,
		WayBack: WayBack{
			Prospect: result.ProspectUnknown,
			How:      "Soft delete covers artifacts, not the registry. Ask Microsoft support, or push the images again.",
			Source:   learn + "azure/container-registry/container-registry-soft-delete-policy",
		},
	},
	{
		Name:       "Microsoft.ContainerService/managedClusters",
		HoldsData:  true,
		Dependants: []Dependant{managedGroup("mc_{group}_{name}_")},
		WayBack:    noWayBack("A cluster cannot be restored. Make it again and redeploy; the disks in its node group go with it.", "azure/aks/faq"),
	},
	{
		Name:    "Microsoft.ContainerService/managedClusters/agentPools",
		WayBack: noWayBack("A node pool cannot be restored. Make it again.", "azure/aks/delete-node-pool"),
	},
	{
		Name:       "Microsoft.RedHatOpenShift/openShiftClusters",
		HoldsData:  true,
		Dependants: []Dependant{managedGroup()},
	},
}

var fromBackup = WayBack{
	Prospect: result.ProspectUnknown,
	How:      "No undelete is known. If Azure Backup protected it, use az backup restore restore-disks.",
	Source:   learn + "cli/azure/backup/restore",
}
