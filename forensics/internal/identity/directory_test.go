package identity

import (
	"testing"

	"github.com/azforensics/azforensics/forensics/internal/activity"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

const (
	objectID   = "bbbbbbbb-0000-4000-8000-000000000001"
	ownAppID   = "cccccccc-0000-4000-8000-000000000001"
	databricks = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d"
	providers  = "/subscriptions/s/resourceGroups/rg/providers/"
	cluster    = providers + "Microsoft.ContainerService/managedClusters/aks"
	workspace  = providers + "Microsoft.Databricks/workspaces/dbw"
	assigned   = providers + "Microsoft.ManagedIdentity/userAssignedIdentities/id-aks"
)

func directoryOf(event activity.Event) (*Directory, Actor) {
	d := NewDirectory([]*activity.Event{&event})
	return d, d.Of(&event)
}

func TestServicesAreKnownByApplicationTokensAndPortalNames(t *testing.T) {
	for name, test := range map[string]struct {
		event   activity.Event
		service string
		person  bool
	}{
		"application id":              {event: activity.Event{Caller: objectID, ObjectID: objectID, AppID: databricks, Token: activity.ApplicationToken}, service: "Azure Databricks"},
		"old event without idtyp":     {event: activity.Event{Caller: objectID, ObjectID: objectID, AppID: databricks}, service: "Azure Databricks"},
		"Resource Graph":              {event: activity.Event{Caller: databricks, FromGraph: true}, service: "Azure Databricks"},
		"portal export":               {event: activity.Event{Caller: "AzureContainerService"}, service: "Azure Kubernetes Service"},
		"a user through the service":  {event: activity.Event{Caller: objectID, ObjectID: objectID, AppID: databricks, Token: activity.UserToken}, person: true},
		"a sign-in name":              {event: activity.Event{Caller: "lee@example.com", AppID: databricks}, person: true},
		"a name that sounds official": {event: activity.Event{Caller: "Azure DevOps release"}},
		"a borrowed name":             {event: activity.Event{Caller: "MS-PIM", ObjectID: objectID, AppID: ownAppID}},
	} {
		d, actor := directoryOf(test.event)
		service := ""
		if found := d.Service(actor); found != nil {
			service = found.Name
		}
		if service != test.service || d.IsPerson(actor) != test.person {
			t.Errorf("%s: service %q, person %v", name, service, d.IsPerson(actor))
		}
	}
}

func TestActsForItsOwnResourcesOnly(t *testing.T) {
	for name, test := range map[string]struct {
		event      activity.Event
		own, other string
	}{
		"service":         {activity.Event{ObjectID: objectID, AppID: databricks}, workspace, cluster},
		"system-assigned": {activity.Event{ObjectID: objectID, ManagedIdentity: cluster}, cluster, cluster + "2"},
		"user-assigned":   {activity.Event{ObjectID: objectID, ManagedIdentity: assigned, IdentityHost: cluster}, cluster, ""},
		"backup": {
			activity.Event{Caller: "Backup Management Service"}, "subscriptions/s/providers/Microsoft.RecoveryServices/", workspace,
		},
	} {
		d, actor := directoryOf(test.event)
		if !d.ActsFor(actor, resourceid.From(test.own)) || d.ActsFor(actor, resourceid.From(test.other)) {
			t.Errorf("%s: should act for %s and not for %q", name, test.own, test.other)
		}
	}
}

func TestViaPortal(t *testing.T) {
	if !ViaPortal(&activity.Event{Caller: "lee@example.com", AppID: portalAppID}) {
		t.Error("a person with the portal's application id used the portal")
	}
	if ViaPortal(&activity.Event{Caller: "lee@example.com", AppID: ownAppID}) {
		t.Error("another client is not the portal")
	}
}
