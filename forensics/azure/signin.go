package azure

import (
	"cmp"
	"context"
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/tidwall/gjson"
	"software.sslmate.com/src/go-pkcs12"
)

// signIn uses the variables of Terraform's azurerm provider, in the provider's
// order, and azidentity's chain when they hold no credential.
func signIn(place place, client *http.Client) (azcore.TokenCredential, error) {
	options := azcore.ClientOptions{Cloud: place.Configuration, Transport: client}
	tenant := os.Getenv("ARM_TENANT_ID")
	clientID, idErr := valueOrFile("ARM_CLIENT_ID")
	secret, secretErr := valueOrFile("ARM_CLIENT_SECRET")
	certificate, certificateErr := readCertificate()
	if err := errors.Join(idErr, secretErr, certificateErr); err != nil {
		return nil, err
	}
	assertion := findAssertion(client)
	hasNoCredential := certificate == nil && secret == "" && assertion == nil
	switch {
	case hasNoCredential && isOn("ARM_USE_MSI"):
		managed := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: options}
		if clientID != "" {
			managed.ID = azidentity.ClientID(clientID)
		}
		return azidentity.NewManagedIdentityCredential(managed)
	case hasNoCredential:
		return azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: place.custom, TenantID: tenant})
	case tenant == "" || clientID == "":
		return nil, errors.New("the ARM_* variables hold a credential, but ARM_TENANT_ID or ARM_CLIENT_ID is not set")
	case certificate != nil:
		chain, key, err := parseCertificate(certificate, os.Getenv("ARM_CLIENT_CERTIFICATE_PASSWORD"))
		if err != nil {
			return nil, fmt.Errorf("the client certificate cannot be read: %w\nhint: give PEM with its key unencrypted, or a PFX with ARM_CLIENT_CERTIFICATE_PASSWORD", err)
		}
		return azidentity.NewClientCertificateCredential(tenant, clientID, chain, key, &azidentity.ClientCertificateCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: place.custom})
	case secret != "":
		return azidentity.NewClientSecretCredential(tenant, clientID, secret, &azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: place.custom})
	}
	return azidentity.NewClientAssertionCredential(tenant, clientID, assertion, &azidentity.ClientAssertionCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: place.custom})
}

func valueOrFile(name string) (string, error) {
	path := os.Getenv(name + "_FILE_PATH")
	if value := os.Getenv(name); value != "" || path == "" {
		return value, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%s_FILE_PATH: %w", name, err)
	}
	return strings.TrimSpace(string(content)), nil
}

func readCertificate() (content []byte, err error) {
	if encoded := os.Getenv("ARM_CLIENT_CERTIFICATE"); encoded != "" {
		if content, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			return nil, fmt.Errorf("ARM_CLIENT_CERTIFICATE is not base64: %w", err)
		}
	} else if path := os.Getenv("ARM_CLIENT_CERTIFICATE_PATH"); path != "" {
		if content, err = os.ReadFile(path); err != nil {
			return nil, fmt.Errorf("ARM_CLIENT_CERTIFICATE_PATH: %w", err)
		}
	}
	return content, nil
}

// parseCertificate reads a PFX itself, since azidentity knows only the encryption that OpenSSL 3 has left behind.
func parseCertificate(content []byte, password string) ([]*x509.Certificate, crypto.PrivateKey, error) {
	if block, _ := pem.Decode(content); block != nil {
		return azidentity.ParseCertificates(content, nil)
	}
	key, leaf, issuers, err := pkcs12.DecodeChain(content, password)
	return append([]*x509.Certificate{leaf}, issuers...), key, err
}

func isOn(variable string) bool {
	on, _ := strconv.ParseBool(os.Getenv(variable))
	return on
}

func firstVariable(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, os.Getenv(name))
	}
	return value
}

// findAssertion returns how to get an OIDC token, or nil.
func findAssertion(client *http.Client) func(context.Context) (string, error) {
	if firstVariable("ARM_OIDC_TOKEN", "ARM_OIDC_TOKEN_FILE_PATH") != "" {
		return func(context.Context) (string, error) { return valueOrFile("ARM_OIDC_TOKEN") }
	}
	// A pipeline sets these for other uses too, so they count only when asked for.
	address := firstVariable("ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI")
	bearer := firstVariable("ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN")
	if !isOn("ARM_USE_OIDC") || address == "" || bearer == "" {
		return nil
	}
	return func(ctx context.Context) (string, error) { return requestAssertion(ctx, client, address, bearer) }
}

// requestAssertion asks GitHub Actions or, given a service connection, Azure Pipelines.
func requestAssertion(ctx context.Context, client *http.Client, address, bearer string) (string, error) {
	target, err := url.Parse(address)
	if err != nil || target.Scheme != "https" {
		return "", errors.New("the pipeline's OIDC request address is not an https address")
	}
	method, field, query := http.MethodGet, "value", target.Query()
	if connection := firstVariable("ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID", "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID", "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID"); connection != "" {
		method, field = http.MethodPost, "oidcToken"
		query.Set("api-version", "7.1")
		query.Set("serviceConnectionId", connection)
	} else if !query.Has("audience") {
		query.Set("audience", "api://AzureADTokenExchange")
	}
	target.RawQuery = query.Encode()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, target.String(), nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+bearer)
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return "", fmt.Errorf("asking the pipeline for an OIDC token: %w", withoutAddress(err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	token := gjson.GetBytes(body, field).String()
	if err != nil || token == "" {
		return "", fmt.Errorf("the pipeline gave no OIDC token (%s)", response.Status)
	}
	return token, nil
}
