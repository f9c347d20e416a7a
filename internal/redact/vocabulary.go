package redact

// azureOwn are names that Azure gives, which identify nobody.
var azureOwn = setOf("default current master $web $logs azurecontainerservice")

// commonWords stay in prose even where a resource has the same name, since a report
// would not read without them. In an id, an address or quotes they are replaced all the same.
var commonWords = setOf(`a account action activity address all an and any app apply are as at audit azure backend backup backups be before by
	case cause change check cluster command complete config configuration connection container create created data database databases delete deleted
	deletion deletions deploy deployment destroy disk end error event events evidence failed file first for from group has host id identity in
	incremental instance is it its key keys last list lock log logs main mode module name network new next no not of old on one only or other output
	parent pipeline plan pool portal principal record resource resources restore role rollback rule run script server service share show source
	stack state storage subnet subscription support table tags template templates terraform test that the this time to type unknown update
	running started succeeded nothing none them cancelled canceled vault was web what with workspace zone`)

// ownWords are the tool's own that look like names.
var ownWords = setOf(`64-bit activity-log allow-list clean-up diagnostic-settings get-azactivitylog audit-state built-in case-insensitive complete-mode cut-short data-plane deployment-stack do-not-delete
	incremental-mode in-place in-progress last-good list-deleted log-analytics long-term made-up ltr-backup pre-flight re-apply re-applying re-create re-created
	read-only restore-disks revive-dropped flexible-server share-rm sign-in soft-deleted top-level what-if sha256 sha-256 utf-8 utf-16 base64 ipv4 ipv6`)

// quotedWords are values that the tool quotes.
var quotedWords = setOf("Complete Incremental CanNotDelete ReadOnly Succeeded Failed Started Accepted Creating Destroying Modifying Delete Ignore true false delete detach")

// placeholders stand in commands for what the reader fills in.
var placeholders = setOf("NAME GROUP ID DIR SUBSCRIPTION DEPLOYMENT RESOURCE_GROUP")

// ordinaryFiles are names that the tool suggests, which identify nobody.
var ordinaryFiles = setOf(`- plan.json plan.txt apply.log apply.jsonl terraform.tfstate state.json activity-log.json activity-log-full.json QueryResult.csv deployment.json
	deployment-operations.json operations.json resources.json resources-after.json template.json stack.json locks.json manifest.json`)
