# The estate before and after a release. The release retires one address and adds
# a template deployment in Complete mode.

terraform {
  required_providers {
    azurerm = {
      source = "hashicorp/azurerm"
    }
  }
}

variable "host" {
  type = string
}

variable "released" {
  type    = bool
  default = false
}

variable "access_key" {
  type      = string
  sensitive = true
}

provider "azurerm" {
  metadata_host                   = var.host
  subscription_id                 = "00000000-0000-0000-0000-000000000000"
  tenant_id                       = "11111111-1111-1111-1111-111111111111"
  client_id                       = "22222222-2222-2222-2222-222222222222"
  use_cli                         = false
  use_msi                         = false
  use_oidc                        = false
  use_aks_workload_identity       = false
  resource_provider_registrations = "none"

  enhanced_validation {
    locations          = false
    resource_providers = false
  }

  features {
    storage {
      data_plane_available = false
    }
  }
}

locals {
  group    = "rg-shop"
  location = "westeurope"
}

resource "azurerm_virtual_network" "main" {
  name                = "vnet-shop"
  resource_group_name = local.group
  location            = local.location
  address_space       = ["10.0.0.0/16"]
}

resource "azurerm_subnet" "web" {
  name                 = "snet-web"
  resource_group_name  = local.group
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = ["10.0.1.0/24"]
}

resource "azurerm_network_security_group" "web" {
  name                = "nsg-web"
  resource_group_name = local.group
  location            = local.location
}

# With no public access, the provider does not wait for the vault's own endpoint.
resource "azurerm_key_vault" "main" {
  name                          = "kv-shop"
  resource_group_name           = local.group
  location                      = local.location
  tenant_id                     = "11111111-1111-1111-1111-111111111111"
  sku_name                      = "standard"
  soft_delete_retention_days    = 30
  public_network_access_enabled = false
}

resource "azurerm_managed_disk" "orders" {
  name                 = "disk-orders"
  resource_group_name  = local.group
  location             = local.location
  storage_account_type = "Premium_LRS"
  create_option        = "Empty"
  disk_size_gb         = 64
}

resource "azurerm_public_ip" "retired" {
  count               = var.released ? 0 : 1
  name                = "pip-retired"
  resource_group_name = local.group
  location            = local.location
  allocation_method   = "Static"
}

resource "azurerm_resource_group_template_deployment" "connection" {
  count               = var.released ? 1 : 0
  name                = "connection"
  resource_group_name = local.group
  deployment_mode     = "Complete"
  parameters_content  = jsonencode({ accessKey = { value = var.access_key } })

  template_content = jsonencode({
    "$schema"      = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"
    contentVersion = "1.0.0.0"
    parameters     = { accessKey = { type = "secureString" } }
    resources = [{
      type       = "Microsoft.Web/connections"
      apiVersion = "2016-06-01"
      name       = "queue"
      location   = local.location
      properties = { parameterValues = { sharedkey = "[parameters('accessKey')]" } }
    }]
  })

  # Azure returns no secure parameter, so every plan would show this as changed.
  lifecycle {
    ignore_changes = [parameters_content]
  }
}
