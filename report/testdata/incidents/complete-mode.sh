#!/bin/sh
# Recovery steps from azforensics, as of 2026-12-25 19:15 UTC. Read them first: they change Azure.
# The script asks before each command, and skips those that have a <blank> to fill in.
#
# module.logic_app.azurerm_resource_group_template_deployment.connection ran deployment connection
# in Complete mode in resource group rg-app-prod, which deleted 20 resources and 6 more with them
# (confirmed).
#
# CAUTION: Do not re-create sttfstateprod instead of restoring: a new storage account of the same
# name forfeits the old one and its data.
#
# CAUTION: Do not apply a plan that creates or updates
# module.logic_app.azurerm_resource_group_template_deployment.connection while its mode is
# Complete: even a change of tags runs the template again.
#
# CAUTION: Do not change the mode and run it without keeping deployment.json: the new run
# overwrites Azure's record, and that copy becomes the proof.
#
# CAUTION: Do not start a new, empty state: the state backend itself may be among the lost, going
# by the name of sttfstateprod. Restore that first.

failed=0

# offer shows a command, and runs it only when the answer is y.
offer() {
	printf '\n%s\nRun it? [y/N] ' "$*"
	read -r answer || answer=
	case $answer in
	y | Y) "$@" || failed=1 ;;
	esac
}

# by_hand prints a step that is left to you.
by_hand() {
	printf '\nBY HAND: %s\n' "$*"
}

# 1. kv-app-prod (KeyVault/vaults): recoverable until 2027-01-01 17:15 UTC
# Recover the vault before anything that its keys encrypt. Its role assignments do not come back.
# The deadline assumes the shortest retention.
# https://learn.microsoft.com/azure/key-vault/general/soft-delete-overview
offer az keyvault recover --name kv-app-prod --subscription 00000000-0000-0000-0000-000000000000

# 2. sttfstateprod (Storage/storageAccounts): may be recoverable until 2027-01-08 17:15 UTC
# In the portal, open Storage accounts and choose Restore, or ask Microsoft support. It is best
# effort, and only while no new account has taken the name.
# https://learn.microsoft.com/azure/storage/common/storage-account-recover
by_hand 'sttfstateprod (Storage/storageAccounts): may be recoverable until 2027-01-08 17:15 UTC. In the portal, open Storage accounts and choose Restore, or ask Microsoft support. It is best effort, and only while no new account has taken the name.'

# No known way back. No undelete is known. If Azure Backup protected it, use az backup restore
# restore-disks.
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Compute/disks/disk-vm-0
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Compute/disks/disk-vm-1

# No known way back. No restore is known for this type. Microsoft support may know of one.
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Authorization/roleAssignments/8f8d32f2-6a4b-a9a5-54cb-1470bbd0a7ae
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Authorization/roleAssignments/eb006a93-e7fc-1836-2a4b-8ed5a7f9fb28
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.KeyVault/vaults/kv-app-prod/providers/Microsoft.Authorization/roleAssignments/09af7afa-4d68-9a2e-08e8-8e47a0944e37
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/networkInterfaces/nic-vm-0
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/networkInterfaces/nic-vm-1
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/networkSecurityGroups/nsg-cluster
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/networkSecurityGroups/nsg-sql
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/networkSecurityGroups/nsg-sql/securityRules/allow-tds
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/networkSecurityGroups/nsg-vm
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/routeTables/rt-cluster
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/routeTables/rt-sql
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/routeTables/rt-sql/routes/to-local
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/virtualNetworks/vnet-app-prod
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/virtualNetworks/vnet-app-prod/subnets/snet-cluster
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/virtualNetworks/vnet-app-prod/subnets/snet-cluster/providers/Microsoft.Authorization/roleAssignments/ed01b4fc-cc5e-dae1-152f-998a354eaed9
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/virtualNetworks/vnet-app-prod/subnets/snet-sql
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/virtualNetworks/vnet-app-prod/subnets/snet-vm
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Web/serverFarms/plan-webhook

# No way back. An identity cannot be restored. A new one has a new principal id, so grant its
# roles again.
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.ManagedIdentity/userAssignedIdentities/id-cluster
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.ManagedIdentity/userAssignedIdentities/id-kubelet
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.ManagedIdentity/userAssignedIdentities/id-pod
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.ManagedIdentity/userAssignedIdentities/id-webhook

# No way back. The address was released. A new one will differ, so update DNS records and allow
# lists.
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/publicIPAddresses/pip-ingress
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/publicIPAddresses/pip-jump
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/publicIPAddresses/pip-jump
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/publicIPAddresses/pip-legacy-egress
#   /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-app-prod/providers/Microsoft.Network/publicIPAddresses/pip-vm

exit "$failed"
