package catalog

import (
	"time"

	"github.com/azforensics/azforensics/forensics/result"
)

// Applications and what hosts them.
var appTypes = []Type{
	{
		Name:      "Microsoft.ApiManagement/service",
		HoldsData: true,
		Purge:     onByDefault("api_management", "purge_soft_delete_on_destroy"),
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: 48 * time.Hour, BringsChildren: true, HoldsName: true,
			How:     "If the command lists it, PUT the service again with properties.restore set to true. A delete through an API version before 2020-06-01-preview is final.",
			Command: "az apim deletedservice list",
			Source:  learn + "azure/api-management/soft-delete",
		},
	},
	{
		Name:          "Microsoft.App/managedEnvironments",
		Irreplaceable: true,
		Dependants:    []Dependant{managedGroup("me_{name}_")},
	},
	{
		Name:      "Microsoft.AppConfiguration/configurationStores",
		HoldsData: true,
		Purge:     onByDefault("app_configuration", "purge_soft_delete_on_destroy"),
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: day, Longest: 7 * day, BringsChildren: true, HoldsName: true,
			How:           "Recover the store, which is kept for 1 to 7 days. Not for the Free tier.",
			Command:       "az appconfig recover --name {name}",
			Source:        learn + "azure/azure-app-configuration/concept-soft-delete",
			RetentionDays: "soft_delete_retention_days",
			Variants: []Variant{
				{"sku", "free", noWayBack("The Free tier has no soft delete.", "azure/azure-app-configuration/concept-soft-delete")},
			},
		},
	},
	{
		Name:      "Microsoft.Automation/automationAccounts",
		HoldsData: true,
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: 30 * day, BringsChildren: true,
			How:           "In the portal, open Automation Accounts and choose Recover.",
			Source:        learn + "azure/automation/delete-account",
			LostWithGroup: true,
		},
	},
	{Name: "Microsoft.CertificateRegistration/certificateOrders", Irreplaceable: true},
	{Name: "Microsoft.DomainRegistration/domains", Irreplaceable: true},
	{
		Name:       "Microsoft.Solutions/applications",
		Dependants: []Dependant{managedGroup()},
	},
	{Name: "Microsoft.Web/hostingEnvironments", Irreplaceable: true},
	{
		Name: "Microsoft.Web/sites",
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: 30 * day,
			How:     "Find its id with az webapp deleted list, and restore it into an app. Not for the Free or Shared tiers, nor Consumption or Elastic Premium functions.",
			Command: "az webapp deleted restore --deleted-id <deleted-id> --resource-group {group} --name {name}",
			Source:  learn + "azure/app-service/app-service-undelete",
		},
	},
}
