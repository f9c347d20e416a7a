package attribution

import (
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/resourceid"
)

// dependency is a kind of resource that Azure removes along with another. Types are in lower case.
type dependency struct {
	// dependant is a type or the end of one.
	dependant, owner string
	// named reports whether the dependant has the name that Azure would give one of this owner's.
	named func(dependant, owner resourceid.ID) bool
}

const (
	diskType         = "microsoft.compute/disks"
	interfaceType    = "microsoft.network/networkinterfaces"
	addressType      = "microsoft.network/publicipaddresses"
	machineType      = "microsoft.compute/virtualmachines"
	endpointType     = "microsoft.network/privateendpoints"
	managedSQLType   = "microsoft.sql/managedinstances"
	groupType        = "microsoft.resources/subscriptions/resourcegroups"
	synapsePrefix    = "synapseworkspace-managedrg-"
	databricksPrefix = "databricks-rg-"
)

var dependencies = []dependency{
	{groupType, "microsoft.containerservice/managedclusters", func(dependant, cluster resourceid.ID) bool {
		return groupStartsWith(dependant, "mc_"+cluster.Group().Name()+"_"+cluster.Name()+"_")
	}},
	{groupType, "microsoft.synapse/workspaces", func(dependant, _ resourceid.ID) bool { return groupStartsWith(dependant, synapsePrefix) }},
	{groupType, "microsoft.databricks/workspaces", func(dependant, workspace resourceid.ID) bool {
		return groupStartsWith(dependant, databricksPrefix+workspace.Name()) || groupStartsWith(dependant, databricksPrefix+workspace.Group().Name())
	}},
	{groupType, "microsoft.app/managedenvironments", func(dependant, environment resourceid.ID) bool {
		return groupStartsWith(dependant, "me_"+environment.Name()+"_")
	}},
	{groupType, "microsoft.purview/accounts", nil},
	{groupType, "microsoft.solutions/applications", nil},
	{groupType, "microsoft.redhatopenshift/openshiftclusters", nil},
	{diskType, machineType, namedAfter("_osdisk_", "_disk1_", "_disk2_", "_datadisk_")},
	{interfaceType, endpointType, namedAfter(".nic.", "-nic")},
	{interfaceType, "microsoft.network/privatelinkservices", namedAfter(".nic.")},
	{interfaceType, machineType, nil},
	{addressType, machineType, nil},
	{"/privateendpointconnectionproxies", endpointType, func(proxy, endpoint resourceid.ID) bool { return nameStartsWith(proxy, endpoint.Name()+".") }},
	{"/networkintentpolicies", managedSQLType, nil},
	{"serviceendpointpolicies", managedSQLType, nil},
	{"/serviceassociationlinks", managedSQLType, nil},
	{"microsoft.sql/virtualclusters", managedSQLType, nil},
}

func (k dependency) isNamed(d, owner *Deletion) bool {
	return k.named != nil && k.named(d.Resource, owner.Resource)
}

func (k dependency) covers(d *Deletion) bool {
	if k.dependant == groupType {
		// A service may empty its managed group before it deletes it.
		return d.Resource.IsGroup() || k.named != nil && IsManagedGroup(d.Resource.Group())
	}
	return strings.HasSuffix(d.Type, k.dependant)
}

// IsManagedGroup reports whether a group has a name that an Azure service gives to one of its own.
func IsManagedGroup(group resourceid.ID) bool {
	for _, prefix := range []string{"mc_", "me_", synapsePrefix, databricksPrefix} {
		if nameStartsWith(group, prefix) {
			return true
		}
	}
	return false
}

func namedAfter(joints ...string) func(dependant, owner resourceid.ID) bool {
	return func(dependant, owner resourceid.ID) bool {
		return nameStartsWith(dependant, owner.Name()) && dependant.Group().Equal(owner.Group()) &&
			slices.ContainsFunc(joints, func(joint string) bool { return nameStartsWith(dependant, owner.Name()+joint) })
	}
}

func groupStartsWith(id resourceid.ID, prefix string) bool { return nameStartsWith(id.Group(), prefix) }

func nameStartsWith(id resourceid.ID, prefix string) bool {
	name := id.Name()
	return len(name) >= len(prefix) && strings.EqualFold(name[:len(prefix)], prefix)
}
