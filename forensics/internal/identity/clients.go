package identity

import "github.com/azforensics/azforensics/forensics/internal/activity"

const portalAppID = "c44b4083-3bb0-49c1-b47d-974e53cbdf3c"

// clients are the applications that people sign in through.
var clients = map[string]string{
	portalAppID:                            "the Azure portal",
	"04b07795-8ddb-461a-bbee-02f9e1bf7b46": "the Azure CLI",
	"1950a258-227b-4e31-a9cf-717495945fc2": "Azure PowerShell",
}

// ViaPortal reports whether a person sent a request from the portal.
// A template deployed from the portal sends its requests with the same token.
func ViaPortal(event *activity.Event) bool {
	return event.AppID == portalAppID && claimsOf(event).isPerson()
}

// Client names the tool that a person signed in with, if it is a known one.
// Terraform borrows the Azure CLI's sign-in, so that name does not rule Terraform out.
func Client(event *activity.Event) string {
	if !claimsOf(event).isPerson() {
		return ""
	}
	return clients[event.AppID]
}
