package terraform

import "github.com/azforensics/azforensics/forensics/resourceid"

// Dependant is a resource that goes when its owner does, though its id lies elsewhere.
type Dependant struct {
	ID resourceid.ID
	// ByProvider is true when only a Terraform destroy removes it; Azure would leave it.
	ByProvider bool
}

// Dependants returns what r's attributes name as belonging to it.
func (r Resource) Dependants() []Dependant {
	own, effect := r.Target()
	if effect != Deletes {
		return nil
	}
	var found []Dependant
	add := func(id resourceid.ID, byProvider bool) {
		if !id.IsZero() && !id.Equal(own) {
			found = append(found, Dependant{id, byProvider})
		}
	}
	add(r.managedGroup(own), false)
	if own.Is("Microsoft.Network/privateEndpoints") {
		for _, nic := range r.Values.Blocks("network_interface") {
			add(nic.ID("id"), false)
		}
	}
	if own.Is("Microsoft.Compute/virtualMachines") {
		for _, disk := range r.deletedDisks() {
			add(diskID(own, disk), true)
		}
	}
	return found
}

func (r Resource) managedGroup(own resourceid.ID) resourceid.ID {
	for _, name := range []string{"node_resource_group_id", "managed_resource_group_id"} {
		if id := r.Values.ID(name); !id.IsZero() {
			return id
		}
	}
	for _, name := range []string{"node_resource_group", "managed_resource_group_name", "infrastructure_resource_group_name"} {
		if group := r.Values.Text(name); group != "" {
			return resourceid.From("/subscriptions/" + own.Subscription() + "/resourceGroups/" + group)
		}
	}
	return resourceid.ID{}
}

func (r Resource) deletedDisks() []Values {
	disks := r.Values.Blocks("os_disk")
	if r.Values.Flag("delete_os_disk_on_termination") {
		disks = append(disks, r.Values.Blocks("storage_os_disk")...)
	}
	if r.Values.Flag("delete_data_disks_on_termination") {
		disks = append(disks, r.Values.Blocks("storage_data_disk")...)
	}
	return disks
}

func diskID(machine resourceid.ID, disk Values) resourceid.ID {
	for _, name := range []string{"id", "managed_disk_id"} {
		if id := disk.ID(name); !id.IsZero() {
			return id
		}
	}
	if disk.Text("name") == "" || disk.Block("diff_disk_settings") != nil {
		return resourceid.ID{}
	}
	return resourceid.From(machine.Group().String() + "/providers/Microsoft.Compute/disks/" + disk.Text("name"))
}
