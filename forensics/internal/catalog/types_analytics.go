package catalog

import (
	"time"

	"github.com/azforensics/azforensics/forensics/result"
)

// Analytics, machine learning, search and logs.
var analyticsTypes = []Type{
	{
		Name:      "Microsoft.CognitiveServices/accounts",
		HoldsData: true,
		Purge:     onByDefault("cognitive_account", "purge_soft_delete_on_destroy"),
		WayBack: WayBack{
			Prospect: result.ProspectRecoverable, Shortest: 48 * time.Hour, HoldsName: true,
			How:     "Recover the account.",
			Command: "az cognitiveservices account recover --name {name} --resource-group {group} --location {location}",
			Source:  learn + "azure/ai-services/recover-purge-resources",
		},
	},
	{Name: "Microsoft.Dashboard/grafana", HoldsData: true},
	{
		Name:       "Microsoft.Databricks/workspaces",
		HoldsData:  true,
		Dependants: []Dependant{managedGroup("databricks-rg-{name}", "databricks-rg-{group}")},
		Purge:      offByDefault("databricks_workspace", "force_delete"),
	},
	{Name: "Microsoft.DataFactory/factories", HoldsData: true},
	{Name: "Microsoft.DigitalTwins/digitalTwinsInstances", HoldsData: true},
	{Name: "Microsoft.HDInsight/clusters", HoldsData: true}, //nolint:misspell // a namespace
	{Name: "Microsoft.HealthcareApis/services", HoldsData: true},
	{Name: "Microsoft.HealthcareApis/workspaces", HoldsData: true},
	{Name: "Microsoft.HealthcareApis/workspaces/dicomServices", HoldsData: true},
	{Name: "Microsoft.HealthcareApis/workspaces/fhirServices", HoldsData: true},
	{
		Name:      "Microsoft.Insights/components",
		HoldsData: true,
		WayBack: WayBack{
			Prospect: result.ProspectNone,
			How:      "It cannot be restored. Recover its Log Analytics workspace, which holds the data, and make it again under the same name.",
			Source:   learn + "azure/machine-learning/concept-soft-delete",
		},
	},
	{
		Name:      "Microsoft.Kusto/clusters",
		HoldsData: true,
		WayBack:   noWayBack("A cluster cannot be restored.", "azure/reliability/reliability-data-explorer"),
	},
	{
		Name:      "Microsoft.Kusto/clusters/databases",
		HoldsData: true,
		WayBack:   noWayBack("A database cannot be restored.", "azure/reliability/reliability-data-explorer"),
	},
	{Name: "Microsoft.MachineLearningServices/registries", HoldsData: true},
	{
		Name:      "Microsoft.MachineLearningServices/workspaces",
		HoldsData: true,
		Purge:     offByDefault("machine_learning", "purge_soft_deleted_workspace_on_destroy"),
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: 14 * day, HoldsName: true,
			How:    "In the portal, open Azure Machine Learning, then Recently deleted, unless it was deleted permanently. Compute and endpoints do not come back.",
			Source: learn + "azure/machine-learning/concept-soft-delete",
		},
	},
	{Name: "Microsoft.Monitor/accounts", HoldsData: true},
	{Name: "Microsoft.OperationalInsights/clusters", HoldsData: true},
	{
		Name:      "Microsoft.OperationalInsights/workspaces",
		HoldsData: true,
		Purge:     Feature{Block: "log_analytics_workspace", Name: "permanently_delete_on_destroy", OppositeIn: 3},
		WayBack: WayBack{
			Prospect: result.ProspectRecoverable, Shortest: 14 * day, HoldsName: true,
			How:     "Recover the workspace with its data. Its solutions and linked services do not come back.",
			Command: "az monitor log-analytics workspace recover --resource-group {group} --workspace-name {name}",
			Source:  learn + "azure/azure-monitor/logs/delete-workspace",
		},
	},
	{
		Name:       "Microsoft.Purview/accounts",
		HoldsData:  true,
		Dependants: []Dependant{managedGroup()},
	},
	{Name: "Microsoft.Search/searchServices", HoldsData: true},
	{
		Name:       "Microsoft.Synapse/workspaces",
		HoldsData:  true,
		Dependants: []Dependant{managedGroup("synapseworkspace-managedrg-")},
	},
	{Name: "Microsoft.Synapse/workspaces/kustoPools", HoldsData: true},
	{Name: "Microsoft.Synapse/workspaces/kustoPools/databases", HoldsData: true},
	{Name: "Microsoft.Synapse/workspaces/sqlPools", HoldsData: true},
}
