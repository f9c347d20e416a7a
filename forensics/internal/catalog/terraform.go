package catalog

import "strings"

// terraformTypes gives, for common azurerm resources, the Azure type without "Microsoft."
// and, for a child that Complete mode deletes, the attribute that names its parent.
var terraformTypes = map[string]string{
	"api_management":                             "ApiManagement/service",
	"app_configuration":                          "AppConfiguration/configurationStores",
	"application_gateway":                        "Network/applicationGateways",
	"application_insights":                       "Insights/components",
	"automation_account":                         "Automation/automationAccounts",
	"automation_runbook":                         "Automation/automationAccounts/runbooks automation_account_name",
	"cdn_endpoint":                               "Cdn/profiles/endpoints profile_name",
	"cdn_frontdoor_endpoint":                     "Cdn/profiles/afdEndpoints cdn_frontdoor_profile_id",
	"cognitive_account":                          "CognitiveServices/accounts",
	"container_app":                              "App/containerApps",
	"container_registry":                         "ContainerRegistry/registries",
	"container_registry_webhook":                 "ContainerRegistry/registries/webhooks registry_name",
	"cosmosdb_account":                           "DocumentDB/databaseAccounts",
	"data_factory":                               "DataFactory/factories",
	"databricks_workspace":                       "Databricks/workspaces",
	"dns_a_record":                               "Network/dnsZones/A",
	"dns_cname_record":                           "Network/dnsZones/CNAME",
	"dns_txt_record":                             "Network/dnsZones/TXT",
	"dns_zone":                                   "Network/dnsZones",
	"eventhub_namespace":                         "EventHub/namespaces",
	"ai_services":                                "CognitiveServices/accounts",
	"machine_learning_workspace":                 "MachineLearningServices/workspaces",
	"key_vault_certificate":                      "KeyVault/vaults/certificates",
	"key_vault_key":                              "KeyVault/vaults/keys",
	"key_vault_secret":                           "KeyVault/vaults/secrets",
	"key_vault_managed_hardware_security_module": "KeyVault/managedHSMs",
	"key_vault":                                  "KeyVault/vaults",
	"kubernetes_cluster":                         "ContainerService/managedClusters",
	"lb":                                         "Network/loadBalancers",
	"linux_function_app":                         "Web/sites",
	"linux_virtual_machine":                      "Compute/virtualMachines",
	"linux_web_app":                              "Web/sites",
	"linux_web_app_slot":                         "Web/sites/slots app_service_id",
	"log_analytics_workspace":                    "OperationalInsights/workspaces",
	"logic_app_workflow":                         "Logic/workflows",
	"managed_disk":                               "Compute/disks",
	"mssql_database":                             "Sql/servers/databases server_id",
	"mssql_elasticpool":                          "Sql/servers/elasticPools server_name",
	"mssql_managed_database":                     "Sql/managedInstances/databases managed_instance_id",
	"mssql_managed_instance":                     "Sql/managedInstances",
	"mssql_server":                               "Sql/servers",
	"mysql_flexible_server":                      "DBforMySQL/flexibleServers",
	"network_interface":                          "Network/networkInterfaces",
	"network_security_group":                     "Network/networkSecurityGroups",
	"postgresql_flexible_server":                 "DBforPostgreSQL/flexibleServers",
	"private_dns_a_record":                       "Network/privateDnsZones/A",
	"private_dns_zone":                           "Network/privateDnsZones",
	"private_dns_zone_virtual_network_link":      "Network/privateDnsZones/virtualNetworkLinks private_dns_zone_name",
	"private_endpoint":                           "Network/privateEndpoints",
	"public_ip":                                  "Network/publicIPAddresses",
	"recovery_services_vault":                    "RecoveryServices/vaults",
	"redis_cache":                                "Cache/redis",
	"route_table":                                "Network/routeTables",
	"search_service":                             "Search/searchServices",
	"service_plan":                               "Web/serverFarms",
	"servicebus_namespace":                       "ServiceBus/namespaces",
	"sql_database":                               "Sql/servers/databases server_name",
	"sql_server":                                 "Sql/servers",
	"storage_account":                            "Storage/storageAccounts",
	"user_assigned_identity":                     "ManagedIdentity/userAssignedIdentities",
	"virtual_machine":                            "Compute/virtualMachines",
	"virtual_machine_extension":                  "Compute/virtualMachines/extensions virtual_machine_id",
	"virtual_network":                            "Network/virtualNetworks",
	"windows_function_app":                       "Web/sites",
	"windows_virtual_machine":                    "Compute/virtualMachines",
	"windows_web_app":                            "Web/sites",
	"windows_web_app_slot":                       "Web/sites/slots app_service_id",
}

// TerraformType returns the Azure type that a common azurerm resource makes, or "".
// A plan does not give it for a resource that is not yet made. For a child that
// Complete mode deletes, parentAttribute holds its parent's id or name.
func TerraformType(terraformType string) (resourceType, parentAttribute string) {
	name, isAzurerm := strings.CutPrefix(terraformType, "azurerm_")
	entry, ok := terraformTypes[name]
	if !ok || !isAzurerm {
		return "", ""
	}
	resourceType, parentAttribute, _ = strings.Cut(entry, " ")
	return "Microsoft." + resourceType, parentAttribute
}
