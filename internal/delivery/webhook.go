// Package delivery takes an audit's report to a webhook and to a pipeline's job summary.
package delivery

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	retries     = 3
	firstWait   = 500 * time.Millisecond
	longestWait = 30 * time.Second
	tryTimeout  = 20 * time.Second
)

// Webhook is an address to post messages to. The address is a secret, and is in no error.
type Webhook struct {
	address string
	client  *retryablehttp.Client
}

// NewWebhook checks an address. It sends nothing.
func NewWebhook(address string) (*Webhook, error) {
	address = strings.TrimSpace(address)
	if parsed, err := url.Parse(address); err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return nil, errors.New("the webhook is not an https or http address")
	}
	client := retryablehttp.NewClient()
	// The library's own log and its last error both print the address.
	client.Logger, client.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	client.RetryMax, client.RetryWaitMin = retries, firstWait
	client.Backoff = func(least, most time.Duration, attempt int, response *http.Response) time.Duration {
		return min(retryablehttp.DefaultBackoff(least, most, attempt, response), longestWait)
	}
	client.HTTPClient.Timeout = tryTimeout
	// A redirect would turn the POST into a GET that succeeds, or hand the message to another host.
	client.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Webhook{address, client}, nil
}

// Send posts one message, and tries again after a failure that may pass.
func (w *Webhook) Send(ctx context.Context, message []byte) error {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, w.address, message)
	if err != nil {
		return errors.New("the webhook is not an address that can be called")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "azforensics")
	response, err := w.client.Do(request)
	if response != nil {
		defer response.Body.Close()
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case response == nil:
		return fmt.Errorf("the webhook was not delivered: %s", cause(err))
	case response.StatusCode/100 != 2:
		return fmt.Errorf("the webhook was not delivered: it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

// cause names a failure in words of its own, since the network's errors quote the address or its host.
func cause(err error) string {
	if _, found := errors.AsType[*net.DNSError](err); found {
		return "its host name could not be looked up"
	}
	if _, found := errors.AsType[*tls.CertificateVerificationError](err); found {
		return "its certificate is not trusted"
	}
	if failure, found := errors.AsType[net.Error](err); found && failure.Timeout() {
		return "it did not answer in time"
	}
	return "the connection was refused or broken"
}
