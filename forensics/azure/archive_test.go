package azure_test

import (
	"bufio"
	"cmp"
	"context"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"

	"github.com/azforensics/azforensics/forensics/azure"
	"github.com/azforensics/azforensics/forensics/azure/azuretest"
)

// startAzurite runs Microsoft's storage emulator over TLS on loopback, and returns a new container in it.
func startAzurite(t *testing.T) *container.Client {
	program, err := exec.LookPath(cmp.Or(os.Getenv("AZFORENSICS_AZURITE"), "azurite-blob"))
	if err != nil {
		t.Skip("Azurite is not at hand: npm install azurite, and set AZFORENSICS_AZURITE to its azurite-blob")
	}
	// Every httptest server has the same certificate, so the collector trusts this one too.
	lender := httptest.NewTLSServer(nil)
	t.Cleanup(lender.Close)
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	check(t, err)
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "cert.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))

	accountKey := base64.StdEncoding.EncodeToString([]byte("made-up-account-key"))
	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	command := exec.CommandContext(ctx, program, "--blobHost", "127.0.0.1", "--blobPort", "0", "--cert", "cert.pem", "--key", "key.pem",
		"--oauth", "basic", "--disableTelemetry", "--inMemoryPersistence", "--skipApiVersionCheck", "--silent")
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "AZURITE_ACCOUNTS=logs:" + accountKey}
	output, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	t.Cleanup(func() { stop(); _ = command.Wait() })
	address := ""
	for lines := bufio.NewScanner(output); address == "" && lines.Scan(); {
		address = regexp.MustCompile(`https://127\.0\.0\.1:[1-9]\d*`).FindString(lines.Text())
	}
	if address == "" {
		t.Fatal("Azurite did not start")
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()

	credential, err := container.NewSharedKeyCredential("logs", accountKey)
	check(t, err)
	client, err := container.NewClientWithSharedKeyCredential(address+"/logs/insights-activity-logs", credential, &container.ClientOptions{ClientOptions: azcore.ClientOptions{Transport: lender.Client()}})
	check(t, err)
	_, err = client.Create(t.Context(), nil)
	check(t, err)
	return client
}

func TestArchiveInAzurite(t *testing.T) {
	t.Parallel()
	client := startAzurite(t)
	served := serveIncident(t, incidentDir(t, "other-shape-archive"), azuretest.Options{})
	needed := len(served.blobs)
	served.blobs["y=2026/m=11/d=06/h=02/m=00/PT1H.json"], served.blobs["y=2026/m=10/d=06/h=21/m=00/PT1H.json"] = "not needed", "not needed"
	for name, content := range served.blobs {
		name = "resourceId=/SUBSCRIPTIONS/" + strings.ToUpper(served.request.Scope.Subscriptions[0]) + "/" + name
		_, err := client.NewBlockBlobClient(name).UploadBuffer(t.Context(), []byte(content), nil)
		check(t, err)
	}
	signed, err := client.GetSASURL(sas.ContainerPermissions{Read: true, List: true}, time.Now().Add(time.Hour), nil)
	check(t, err)

	for way, address := range map[string]string{"signature": signed, "token": client.URL()} {
		t.Run(way, func(t *testing.T) {
			served.request.Archive = address
			_, dir := served.wantSameAnswer(t)
			fetched := 0
			for name, content := range contents(t, dir) {
				if strings.Contains(name, "/archive/") {
					fetched++
				}
				if strings.Contains(content, "sig=") {
					t.Errorf("%s holds the signature", name)
				}
			}
			if fetched != needed {
				t.Errorf("fetched %d hours, want %d", fetched, needed)
			}
		})
	}

	served.request.Archive, err = client.GetSASURL(sas.ContainerPermissions{List: true}, time.Now().Add(time.Hour), nil)
	check(t, err)
	err = connect(t, served.server).Collect(t.Context(), t.TempDir(), served.request)
	wantError(t, err, "Storage Blob Data Reader")
	if strings.Contains(err.Error(), "sig=") {
		t.Errorf("the error shows the signature: %v", err)
	}
}

func TestArchiveAddressesThatAreRefused(t *testing.T) {
	t.Parallel()
	server := wiped(t, azuretest.Options{})
	for address, want := range map[string]string{
		strings.Replace(server.URL, "127.0.0.1", "localhost", 1) + "/logs": "refused to send a token",
		strings.Replace(server.URL, "https", "http", 1) + "/account/logs":  "https://",
		server.URL + "/account/logs/PT1H.json":                             "not the address of a storage container",
		"insights-activity-logs":                                           "not the address of a storage container",
	} {
		wantError(t, connect(t, server).Collect(t.Context(), t.TempDir(), azure.Request{Scope: around(applied), Archive: address}), want)
	}
	if requests := server.Requests(); len(requests) > 0 {
		t.Errorf("asked %v", requests)
	}
}

func TestBrokenArchiveIsAnErrorWithoutItsSignature(t *testing.T) {
	t.Parallel()
	server := wiped(t, azuretest.Options{})
	for _, fault := range []azuretest.Fault{azuretest.Dropped, azuretest.ProxyPage, azuretest.Redirect} {
		server.Inject(on("/account/", fault))
		dir := t.TempDir()
		err := connect(t, server).Collect(t.Context(), dir, azure.Request{Scope: around(applied), Now: now, Archive: server.URL + "/account/logs?sv=2024-01-01&sig=made-up-signature"})
		wantError(t, err, "cannot read the Activity Log")
		if strings.Contains(err.Error()+contents(t, dir)["manifest.json"], "made-up-signature") {
			t.Errorf("%s: the signature got out: %v", fault, err)
		}
	}
}
