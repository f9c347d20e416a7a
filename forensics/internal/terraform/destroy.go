package terraform

import (
	"regexp"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

// Effect is what destroying a Terraform resource does in Azure.
type Effect uint8

// The id that Terraform prints is not always something that it deletes.
const (
	// Deletes sends a DELETE to Resource Manager.
	Deletes Effect = iota
	// EditsAnother updates another resource, or does nothing: an association or a setting.
	EditsAnother
	// DataPlane removes something, such as a secret or a blob, that the Activity Log does not see.
	DataPlane
	// NotAzure belongs to another provider, or has no id.
	NotAzure
)

// editingTypes are the types whose destroy sends no DELETE for their id.
var editingTypes = regexp.MustCompile(`^(?:azapi_(?:update_resource|resource_action)|azurerm_(?:` +
	`key_vault_access_policy|virtual_machine_(?:data_disk_attachment|gallery_application_assignment)|` +
	`app_service_(?:certificate_binding|source_control(?:_slot)?)|pim_\w+|` +
	`lb_(?:rule|probe|nat_rule|nat_pool|outbound_rule|backend_address_pool_address)|` +
	`firewall_(?:application|nat|network)_rule_collection|` +
	`iothub_(?:route|fallback_route|enrichment|file_upload|shared_access_policy|endpoint_\w+)|` +
	`logic_app_(?:action|trigger)_\w+|ip_group_cidr|virtual_network_dns_servers|` +
	`storage_account_(?:network_rules|static_website|queue_properties)|` +
	`\w+_(?:customer_managed_key|auditing_policy|security_alert_policy|transparent_data_encryption|active_slot|network_rule_set)|` +
	`(?:mysql|postgresql|mariadb)(?:_flexible_server)?_configuration))$`)

// Target returns the Azure resource that r stands for, and what a destroy does
// to it. The id is zero unless the effect is Deletes.
func (r Resource) Target() (resourceid.ID, Effect) {
	printed := r.Values.Text("id")
	if !strings.HasPrefix(r.Type, "azurerm_") && !strings.HasPrefix(r.Type, "azapi_") {
		return resourceid.ID{}, NotAzure
	}
	if editingTypes.MatchString(r.Type) {
		return resourceid.ID{}, EditsAnother
	}
	if strings.HasPrefix(printed, "https://") {
		if id := r.Values.ID("resource_manager_id"); !id.IsZero() {
			return catalog.Canonical(id), Deletes
		}
		return resourceid.ID{}, DataPlane
	}
	printed, ok := armID(r.Type, printed)
	id := resourceid.From(printed)
	// Some associations are resources of their own, and Azure's type says so.
	isLink := strings.HasSuffix(r.Type, "_association") && !strings.HasSuffix(strings.ToLower(id.Type()), "associations")
	switch {
	case !ok || isLink || !id.IsZero() && r.Values.borrowsID():
		return resourceid.ID{}, EditsAnother
	case id.IsZero():
		return id, NotAzure
	}
	return id, Deletes
}

// armID undoes the ways in which providers join several things into one id.
func armID(terraformType, printed string) (id string, ok bool) {
	printed, _, _ = strings.Cut(printed, "?api-version=")
	first, second, joined := strings.Cut(printed, "|")
	switch {
	case terraformType == "azurerm_storage_object_replication":
		first, _, _ = strings.Cut(printed, ";")
		return first, true
	case !joined:
		return printed, true
	case terraformType == "azurerm_monitor_diagnostic_setting":
		return first + "/providers/Microsoft.Insights/diagnosticSettings/" + second, true
	case terraformType == "azurerm_role_definition", terraformType == "azurerm_role_assignment":
		return first, true
	}
	return "", false
}

// Purge returns the feature of azurerm that would make r's destroy final, or the zero Feature.
func (r Resource) Purge() catalog.Feature {
	if r.Values.Flag("purge_protection_enabled") {
		return catalog.Feature{}
	}
	made, _ := catalog.TerraformType(r.Type)
	return catalog.Of(made).Purge
}

// Resource returns the little that a log tells of the resource behind a step.
func (s Step) Resource() Resource {
	return Resource{s.Address, s.Type, Values{"id": s.ID}, s.Place}
}

// DeploysToGroup reports whether a type is a template deployment that has a mode.
func DeploysToGroup(terraformType string) bool {
	return terraformType == GroupDeploymentType || terraformType == "azurerm_template_deployment"
}

// GroupDeploymentType is the one template deployment whose destroy also deletes what it made.
const GroupDeploymentType = "azurerm_resource_group_template_deployment"
