package catalog

import "strings"

// dataTypes lists, by namespace, the types whose contents no redeployment brings back.
var dataTypes = map[string]string{
	"apimanagement":           "service",
	"appconfiguration":        "configurationstores",
	"automation":              "automationaccounts",
	"cache":                   "redis redisenterprise redisenterprise/databases",
	"classicstorage":          "storageaccounts",
	"cognitiveservices":       "accounts",
	"compute":                 "disks snapshots images galleries galleries/images/versions restorepointcollections diskencryptionsets",
	"confidentialledger":      "ledgers",
	"containerregistry":       "registries",
	"containerservice":        "managedclusters",
	"databricks":              "workspaces",
	"datafactory":             "factories",
	"datalakestore":           "accounts",
	"dataprotection":          "backupvaults backupvaults/backupinstances",
	"dbformariadb":            "servers servers/databases",
	"dbformysql":              "servers servers/databases flexibleservers flexibleservers/databases",
	"dbforpostgresql":         "servers servers/databases flexibleservers flexibleservers/databases servergroupsv2",
	"devices":                 "iothubs",
	"digitaltwins":            "digitaltwinsinstances",
	"elasticsan":              "elasticsans elasticsans/volumegroups elasticsans/volumegroups/volumes",
	"eventhub":                "namespaces namespaces/eventhubs",
	"hdinsight":               "clusters", //nolint:misspell // a namespace
	"healthcareapis":          "services workspaces workspaces/fhirservices workspaces/dicomservices",
	"insights":                "components",
	"keyvault":                "vaults vaults/keys vaults/secrets managedhsms",
	"kusto":                   "clusters clusters/databases",
	"machinelearningservices": "workspaces registries",
	"netapp":                  "netappaccounts netappaccounts/capacitypools netappaccounts/capacitypools/volumes",
	"operationalinsights":     "workspaces clusters",
	"purview":                 "accounts",
	"recoveryservices":        "vaults",
	"search":                  "searchservices",
	"servicebus":              "namespaces namespaces/queues namespaces/topics",
	"sql":                     "servers servers/databases managedinstances managedinstances/databases",
	"storagecache":            "amlfilesystems",
	"synapse":                 "workspaces workspaces/sqlpools workspaces/kustopools",
	"storage": "storageaccounts storageaccounts/blobservices/containers storageaccounts/fileservices/shares " +
		"storageaccounts/queueservices/queues storageaccounts/tableservices/tables",
	"documentdb": "databaseaccounts mongoclusters cassandraclusters databaseaccounts/tables " +
		"databaseaccounts/sqldatabases databaseaccounts/sqldatabases/containers " +
		"databaseaccounts/mongodbdatabases databaseaccounts/mongodbdatabases/collections " +
		"databaseaccounts/cassandrakeyspaces databaseaccounts/cassandrakeyspaces/tables " +
		"databaseaccounts/gremlindatabases databaseaccounts/gremlindatabases/graphs",
}

// HoldsData reports whether deleting a resource of this type loses data, keys or backups.
func HoldsData(resourceType string) bool {
	namespace, name, _ := strings.Cut(strings.ToLower(resourceType), "/")
	namespace, isMicrosoft := strings.CutPrefix(namespace, "microsoft.")
	for listed := range strings.FieldsSeq(dataTypes[namespace]) {
		if listed == name {
			return isMicrosoft
		}
	}
	return false
}
