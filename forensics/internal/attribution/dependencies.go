package attribution

// Types that the rules name, in lower case.
const (
	diskType    = "microsoft.compute/disks"
	machineType = "microsoft.compute/virtualmachines"
	groupType   = "microsoft.resources/subscriptions/resourcegroups"
)
