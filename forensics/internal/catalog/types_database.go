package catalog

import (
	"time"

	"github.com/azforensics/azforensics/forensics/result"
)

// Databases and caches.
var databaseTypes = []Type{
	{Name: "Microsoft.Cache/redis", HoldsData: true},
	{Name: "Microsoft.Cache/redisEnterprise", HoldsData: true},
	{Name: "Microsoft.Cache/redisEnterprise/databases", HoldsData: true},
	{Name: "Microsoft.ConfidentialLedger/ledgers", HoldsData: true},
	{Name: "Microsoft.DBforMariaDB/servers", HoldsData: true},
	{Name: "Microsoft.DBforMariaDB/servers/databases", HoldsData: true},
	{
		Name:      "Microsoft.DBforMySQL/flexibleServers",
		HoldsData: true,
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: 5 * day, BringsChildren: true,
			How:    "PUT a server with createMode PointInTimeRestore, at 15 minutes before the delete event's submissionTimestamp.",
			Source: learn + "azure/mysql/flexible-server/how-to-restore-dropped-server",
		},
	},
	{Name: "Microsoft.DBforMySQL/flexibleServers/databases", HoldsData: true, HasDataPlane: true},
	{Name: "Microsoft.DBforMySQL/servers", HoldsData: true},
	{Name: "Microsoft.DBforMySQL/servers/databases", HoldsData: true},
	{
		Name:      "Microsoft.DBforPostgreSQL/flexibleServers",
		HoldsData: true,
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: 5 * day, BringsChildren: true,
			How:     "Revive the server from its last backup. Microsoft does not guarantee it.",
			Command: "az postgres flexible-server revive-dropped --resource-group {group} --name {name}-restored --source-server {id} --location {location}",
			Source:  learn + "azure/postgresql/flexible-server/how-to-restore-dropped-server",
		},
	},
	{Name: "Microsoft.DBforPostgreSQL/flexibleServers/databases", HoldsData: true, HasDataPlane: true},
	{Name: "Microsoft.DBforPostgreSQL/serverGroupsv2", HoldsData: true},
	{Name: "Microsoft.DBforPostgreSQL/servers", HoldsData: true},
	{Name: "Microsoft.DBforPostgreSQL/servers/databases", HoldsData: true},
	{Name: "Microsoft.DocumentDB/cassandraClusters", HoldsData: true},
	{Name: "Microsoft.DocumentDB/cassandraClusters/dataCenters", HoldsData: true},
	{
		Name:      "Microsoft.DocumentDB/databaseAccounts",
		HoldsData: true,
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: 8 * time.Hour, Longest: 30 * day, BringsChildren: true,
			How:       "With periodic backup, open a support request within 8 hours. With continuous backup, restore it yourself within 7 or 30 days, by tier.",
			Command:   cosmosRestore,
			Source:    learn + "azure/cosmos-db/periodic-backup-request-data-restore",
			NameReuse: "a new Cosmos DB account of the same name makes the old one harder to restore",
			Variants: []Variant{
				{"backup.type", "Periodic", WayBack{
					Prospect: result.ProspectConditional, Shortest: 8 * time.Hour, BringsChildren: true,
					How:    "It had periodic backup: open a support request within 8 hours, and ask for a restore.",
					Source: learn + "azure/cosmos-db/periodic-backup-request-data-restore",
				}},
				{"backup.tier", "Continuous7Days", cosmosContinuous(7 * day)},
				{"backup.type", "Continuous", cosmosContinuous(30 * day)},
			},
		},
	},
	{Name: "Microsoft.DocumentDB/databaseAccounts/cassandraKeyspaces", HoldsData: true, HasDataPlane: true},
	{Name: "Microsoft.DocumentDB/databaseAccounts/cassandraKeyspaces/tables", HoldsData: true},
	{Name: "Microsoft.DocumentDB/databaseAccounts/gremlinDatabases", HoldsData: true, HasDataPlane: true},
	{Name: "Microsoft.DocumentDB/databaseAccounts/gremlinDatabases/graphs", HoldsData: true},
	{Name: "Microsoft.DocumentDB/databaseAccounts/mongodbDatabases", HoldsData: true, HasDataPlane: true},
	{Name: "Microsoft.DocumentDB/databaseAccounts/mongodbDatabases/collections", HoldsData: true},
	{Name: "Microsoft.DocumentDB/databaseAccounts/sqlDatabases", HoldsData: true, HasDataPlane: true},
	{Name: "Microsoft.DocumentDB/databaseAccounts/sqlDatabases/containers", HoldsData: true},
	{Name: "Microsoft.DocumentDB/databaseAccounts/tables", HoldsData: true, HasDataPlane: true},
	{Name: "Microsoft.DocumentDB/mongoClusters", HoldsData: true},
	{Name: "Oracle.Database/autonomousDatabases", HoldsData: true},
	{Name: "Oracle.Database/cloudVmClusters", HoldsData: true},
	{
		Name:      "Microsoft.Sql/managedInstances",
		HoldsData: true,
		Dependants: []Dependant{
			{Type: "/networkIntentPolicies"},
			{Type: "serviceEndpointPolicies"},
			{Type: "/serviceAssociationLinks"},
			{Type: "Microsoft.Sql/virtualClusters"},
		},
		WayBack: WayBack{
			Prospect: result.ProspectNone,
			How:      "An instance cannot be restored. Databases with long-term backups can go to another one, with az sql midb ltr-backup restore.",
			Source:   learn + "azure/azure-sql/managed-instance/recovery-using-backups",
		},
	},
	{
		Name:         "Microsoft.Sql/managedInstances/databases",
		HoldsData:    true,
		HasDataPlane: true,
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: day, Longest: 35 * day,
			How:     "Restore from the backups on its instance, which last 1 to 35 days (7 by default). az sql midb list-deleted gives the exact time.",
			Command: "az sql midb restore --resource-group {group} --managed-instance {top} --name {name} --dest-name {name}-restored --deleted-time <deletion-time> --time <restore-point>",
			Source:  learn + "azure/azure-sql/managed-instance/recovery-using-backups",
		},
	},
	{
		Name:      "Microsoft.Sql/servers",
		HoldsData: true,
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: day, Longest: 7 * day,
			How:     "Restore the server if its soft delete (a preview, up to 7 days) was on, then each database. Otherwise ask Microsoft support at once, and do not reuse the name.",
			Command: "az sql server restore --name {name} --resource-group {group} --location {location}",
			Source:  learn + "azure/azure-sql/database/deleted-logical-server-restore",
		},
	},
	{
		Name:         "Microsoft.Sql/servers/databases",
		HoldsData:    true,
		HasDataPlane: true,
		WayBack: WayBack{
			Prospect: result.ProspectConditional, Shortest: day, Longest: 35 * day,
			How:           "Restore from the backups on its server, which last 1 to 35 days (7 by default). az sql db list-deleted gives the exact time.",
			Command:       "az sql db restore --resource-group {group} --server {top} --name {name} --dest-name {name}-restored --deleted-time <deletion-time>",
			Source:        learn + "cli/azure/sql/db",
			RetentionDays: "short_term_retention_policy.retention_days",
		},
	},
}

const cosmosRestore = "az cosmosdb restore --resource-group {group} --account-name {name} --target-database-account-name {name}-restored --restore-timestamp {before} --location {location}"

func cosmosContinuous(window time.Duration) WayBack {
	return WayBack{
		Prospect: result.ProspectRecoverable, Shortest: window, BringsChildren: true,
		How:     "It had continuous backup: restore it to a moment before the delete.",
		Command: cosmosRestore,
		Source:  learn + "azure/cosmos-db/restore-account-continuous-backup",
	}
}
