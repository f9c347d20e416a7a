package recovery

import (
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

const (
	day   = 24 * time.Hour
	learn = "https://learn.microsoft.com/"

	storageType   = "microsoft.storage/storageaccounts"
	containerType = "microsoft.storage/storageaccounts/blobservices/containers"
	cosmosType    = "microsoft.documentdb/databaseaccounts"
	vaultType     = "microsoft.keyvault/vaults"
	hsmType       = "microsoft.keyvault/managedhsms"
)

// A policy is what Microsoft documents about getting one type of resource back.
type policy struct {
	prospect result.Prospect
	// The way back closes between shortest and longest after the delete. A zero
	// longest means that the window is fixed.
	shortest, longest time.Duration
	how               string
	// command is split at spaces. See fill for its {words}.
	command string
	source  string
	// bringsChildren is true when a restore brings back what lay under the resource.
	bringsChildren bool
	// holdsName is true when Azure keeps the name until the resource is recovered or purged.
	holdsName bool
	// purgedBy is the azurerm feature that makes a destroy final.
	purgedBy feature
	// refine narrows the policy by the settings that Terraform recorded, which may be nil.
	refine func(p *policy, settings terraform.Values)
}

type feature struct{ block, name string }

func purgeOnDestroy(block string) feature { return feature{block, "purge_soft_delete_on_destroy"} }

var unknownPolicy = policy{prospect: result.ProspectUnknown, how: "No restore is known for this type. Microsoft support may know of one."}

// policies is keyed by resource type in lower case.
var policies = map[string]policy{
	strings.ToLower(resourceid.GroupType): {
		prospect: result.ProspectNone,
		how:      "A group cannot be restored. Make it again under the same name before restoring what it held.",
		command:  "az group create --name {name} --location {location}",
		source:   learn + "azure/azure-resource-manager/management/delete-resource-group",
	},
	storageType: {
		prospect: result.ProspectConditional, shortest: 14 * day, bringsChildren: true,
		how:    "In the portal, open Storage accounts and choose Restore, or ask Microsoft support. It is best effort, and only while no new account has taken the name.",
		source: learn + "azure/storage/common/storage-account-recover",
	},
	containerType: {
		prospect: result.ProspectConditional, shortest: day, longest: 365 * day,
		how:     "Restore it if container soft delete was on (1 to 365 days). az storage container list --include-deleted gives the version.",
		command: "az storage container restore --account-name {top} --name {name} --deleted-version <version>",
		source:  learn + "cli/azure/storage/container",
	},
	"microsoft.storage/storageaccounts/fileservices/shares": {
		prospect: result.ProspectConditional, shortest: day, longest: 365 * day,
		how:     "Restore it if share soft delete was on (1 to 365 days). az storage share-rm list --include-deleted gives the version.",
		command: "az storage share-rm restore --resource-group {group} --storage-account {top} --name {name} --deleted-version <version>",
		source:  learn + "cli/azure/storage/share-rm",
	},
	vaultType: {
		prospect: result.ProspectRecoverable, shortest: 7 * day, longest: 90 * day, bringsChildren: true, holdsName: true,
		how:      "Recover the vault before anything that its keys encrypt. Its role assignments do not come back.",
		command:  "az keyvault recover --name {name}",
		source:   learn + "azure/key-vault/general/soft-delete-overview",
		purgedBy: purgeOnDestroy("key_vault"), refine: retainedAsSet,
	},
	hsmType: {
		prospect: result.ProspectRecoverable, shortest: 7 * day, longest: 90 * day, bringsChildren: true, holdsName: true,
		how:      "Recover the HSM before anything that its keys encrypt.",
		command:  "az keyvault recover --hsm-name {name} --resource-group {group} --location {location}",
		source:   learn + "azure/reliability/reliability-managed-hsm",
		purgedBy: feature{"key_vault", "purge_soft_deleted_hardware_security_modules_on_destroy"}, refine: retainedAsSet,
	},
	"microsoft.sql/servers": {
		prospect: result.ProspectConditional, shortest: day, longest: 7 * day,
		how:     "Restore the server if its soft delete (a preview, up to 7 days) was on, then each database. Otherwise ask Microsoft support at once, and do not reuse the name.",
		command: "az sql server restore --name {name} --resource-group {group} --location {location}",
		source:  learn + "azure/azure-sql/database/deleted-logical-server-restore",
	},
	"microsoft.sql/servers/databases": {
		prospect: result.ProspectConditional, shortest: day, longest: 35 * day,
		how:     "Restore from the backups on its server, which last 1 to 35 days (7 by default). az sql db list-deleted gives the exact time.",
		command: "az sql db restore --resource-group {group} --server {top} --name {name} --dest-name {name}-restored --deleted-time <deletion-time>",
		source:  learn + "cli/azure/sql/db", refine: backedUpAsSet,
	},
	"microsoft.sql/managedinstances": {
		prospect: result.ProspectNone,
		how:      "An instance cannot be restored. Databases with long-term backups can go to another one, with az sql midb ltr-backup restore.",
		source:   learn + "azure/azure-sql/managed-instance/recovery-using-backups",
	},
	"microsoft.sql/managedinstances/databases": {
		prospect: result.ProspectConditional, shortest: day, longest: 35 * day,
		how:     "Restore from the backups on its instance, which last 1 to 35 days (7 by default). az sql midb list-deleted gives the exact time.",
		command: "az sql midb restore --resource-group {group} --managed-instance {top} --name {name} --dest-name {name}-restored --deleted-time <deletion-time> --time <restore-point>",
		source:  learn + "azure/azure-sql/managed-instance/recovery-using-backups",
	},
	"microsoft.web/sites": {
		prospect: result.ProspectConditional, shortest: 30 * day,
		how:     "Find its id with az webapp deleted list, and restore it into an app. Not for the Free or Shared tiers, nor Consumption or Elastic Premium functions.",
		command: "az webapp deleted restore --deleted-id <deleted-id> --resource-group {group} --name {name}",
		source:  learn + "azure/app-service/app-service-undelete",
	},
	"microsoft.operationalinsights/workspaces": {
		prospect: result.ProspectRecoverable, shortest: 14 * day, holdsName: true,
		how:      "Recover the workspace with its data. Its solutions and linked services do not come back.",
		command:  "az monitor log-analytics workspace recover --resource-group {group} --workspace-name {name}",
		source:   learn + "azure/azure-monitor/logs/delete-workspace",
		purgedBy: feature{"log_analytics_workspace", "permanently_delete_on_destroy"},
	},
	"microsoft.insights/components": {
		prospect: result.ProspectNone,
		how:      "It cannot be restored. Recover its Log Analytics workspace, which holds the data, and make it again under the same name.",
		source:   learn + "azure/machine-learning/concept-soft-delete",
	},
	cosmosType: {
		prospect: result.ProspectConditional, shortest: 8 * time.Hour, longest: 30 * day, bringsChildren: true,
		how:     "With periodic backup, open a support request within 8 hours. With continuous backup, restore it yourself within 7 or 30 days, by tier.",
		command: "az cosmosdb restore --resource-group {group} --account-name {name} --target-database-account-name {name}-restored --restore-timestamp {before} --location {location}",
		source:  learn + "azure/cosmos-db/periodic-backup-request-data-restore", refine: cosmosBackup,
	},
	"microsoft.apimanagement/service": {
		prospect: result.ProspectConditional, shortest: 48 * time.Hour, bringsChildren: true, holdsName: true,
		how:      "If the command lists it, PUT the service again with properties.restore set to true. A delete through an API version before 2020-06-01-preview is final.",
		command:  "az apim deletedservice list",
		source:   learn + "azure/api-management/soft-delete",
		purgedBy: purgeOnDestroy("api_management"),
	},
	"microsoft.appconfiguration/configurationstores": {
		prospect: result.ProspectConditional, shortest: day, longest: 7 * day, bringsChildren: true, holdsName: true,
		how:      "Recover the store, which is kept for 1 to 7 days. Not for the Free tier.",
		command:  "az appconfig recover --name {name}",
		source:   learn + "azure/azure-app-configuration/concept-soft-delete",
		purgedBy: purgeOnDestroy("app_configuration"), refine: appConfigurationTier,
	},
	"microsoft.cognitiveservices/accounts": {
		prospect: result.ProspectRecoverable, shortest: 48 * time.Hour, holdsName: true,
		how:      "Recover the account.",
		command:  "az cognitiveservices account recover --name {name} --resource-group {group} --location {location}",
		source:   learn + "azure/ai-services/recover-purge-resources",
		purgedBy: purgeOnDestroy("cognitive_account"),
	},
	"microsoft.machinelearningservices/workspaces": {
		prospect: result.ProspectConditional, shortest: 14 * day, holdsName: true,
		how:    "In the portal, open Azure Machine Learning, then Recently deleted, unless it was deleted permanently. Compute and endpoints do not come back.",
		source: learn + "azure/machine-learning/concept-soft-delete",
	},
	"microsoft.recoveryservices/vaults": {
		prospect: result.ProspectConditional, shortest: 14 * day, longest: 180 * day, bringsChildren: true,
		how:    "Soft delete keeps backups for 14 to 180 days. No command is known for the vault itself: use the portal or ask Microsoft support.",
		source: learn + "azure/backup/secure-by-default",
	},
	"microsoft.recoveryservices/vaults/backupfabrics/protectioncontainers/protecteditems": {
		prospect: result.ProspectConditional, shortest: 14 * day, longest: 180 * day,
		how:    "Soft delete keeps the item for 14 to 180 days. Bring it back with az backup protection undelete.",
		source: learn + "azure/backup/secure-by-default",
	},
	"microsoft.dbforpostgresql/flexibleservers": {
		prospect: result.ProspectConditional, shortest: 5 * day, bringsChildren: true,
		how:     "Revive the server from its last backup. Microsoft does not guarantee it.",
		command: "az postgres flexible-server revive-dropped --resource-group {group} --name {name}-restored --source-server {id} --location {location}",
		source:  learn + "azure/postgresql/flexible-server/how-to-restore-dropped-server",
	},
	"microsoft.dbformysql/flexibleservers": {
		prospect: result.ProspectConditional, shortest: 5 * day, bringsChildren: true,
		how:    "PUT a server with createMode PointInTimeRestore, at 15 minutes before the delete event's submissionTimestamp.",
		source: learn + "azure/mysql/flexible-server/how-to-restore-dropped-server",
	},
	automationType: {
		prospect: result.ProspectConditional, shortest: 30 * day, bringsChildren: true,
		how:    "In the portal, open Automation Accounts and choose Recover.",
		source: learn + "azure/automation/delete-account",
	},
	"microsoft.containerservice/managedclusters":            final("A cluster cannot be restored. Make it again and redeploy; the disks in its node group go with it.", "azure/aks/faq"),
	"microsoft.containerservice/managedclusters/agentpools": final("A node pool cannot be restored. Make it again.", "azure/aks/delete-node-pool"),
	"microsoft.managedidentity/userassignedidentities": final("An identity cannot be restored. A new one has a new principal id, so grant its roles again.",
		"entra/identity/managed-identities-azure-resources/managed-identities-faq"),
	"microsoft.network/publicipaddresses": final("The address was released. A new one will differ, so update DNS records and allow lists.",
		"azure/virtual-network/ip-services/virtual-network-public-ip-address"),
	"microsoft.network/dnszones":         final("A zone cannot be restored, and its records went with it. A new one may have other name servers.", "azure/dns/dns-operations-dnszones"),
	"microsoft.kusto/clusters":           final("A cluster cannot be restored.", "azure/reliability/reliability-data-explorer"),
	"microsoft.kusto/clusters/databases": final("A database cannot be restored.", "azure/reliability/reliability-data-explorer"),
	"microsoft.containerregistry/registries": {
		prospect: result.ProspectUnknown,
		how:      "Soft delete covers artifacts, not the registry. Ask Microsoft support, or push the images again.",
		source:   learn + "azure/container-registry/container-registry-soft-delete-policy",
	},
	"microsoft.compute/virtualmachines": fromBackup,
	"microsoft.compute/disks":           fromBackup,
}

const automationType = "microsoft.automation/automationaccounts"

var fromBackup = policy{
	prospect: result.ProspectUnknown,
	how:      "No undelete is known. If Azure Backup protected it, use az backup restore restore-disks.",
	source:   learn + "cli/azure/backup/restore",
}

func final(how, page string) policy {
	return policy{prospect: result.ProspectNone, how: how, source: learn + page}
}
