package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/azforensics/azforensics/forensics/internal/casefile"
)

const (
	archiveContainer = "insights-activity-logs"
	// Log profiles wrote to this container, one folder deeper.
	profileContainer = "insights-operational-logs"
)

type archive struct {
	client *container.Client
	// address has no signature, so it may be stored.
	address string
	prefix  string
}

func (c *Collector) archiveSource(address string) (logSource, error) {
	parts, err := blob.ParseURL(strings.TrimSpace(address))
	if err != nil || parts.Host == "" || parts.BlobName != "" {
		return logSource{}, errors.New("the archive is not the address of a storage container\nhint: it looks like https://ACCOUNT.blob.core.windows.net/" + archiveContainer)
	}
	parts.ContainerName = cmp.Or(parts.ContainerName, archiveContainer)
	target, err := url.Parse(parts.String())
	if err != nil {
		return logSource{}, withoutAddress(err)
	}
	ip, _ := netip.ParseAddr(target.Hostname())
	isSigned := parts.SAS.Signature() != ""
	isStorage := slices.ContainsFunc(c.place.blobSuffixes, func(suffix string) bool { return strings.HasSuffix(strings.ToLower(target.Hostname()), suffix) })
	isBesideEndpoint := c.place.custom && strings.EqualFold(target.Hostname(), c.place.manager.Hostname())
	options := &container.ClientOptions{ClientOptions: c.clientOptions(target, 30*time.Minute)}
	found := archive{address: target.Scheme + "://" + target.Host + target.Path}
	switch {
	case target.Scheme != "https" && (!isSigned || !ip.IsLoopback()):
		err = errors.New("the archive's address must start with https://")
	case isSigned:
		found.client, err = container.NewClientWithNoCredential(target.String(), options)
	case isStorage || isBesideEndpoint:
		found.client, err = container.NewClient(found.address, c.tokens, options)
	default:
		err = fmt.Errorf("refused to send a token to %s: it is not this cloud's blob storage\nhint: check --cloud, or give an address with a SAS", target.Host)
	}
	if parts.ContainerName == profileContainer {
		found.prefix = "name=default/"
	}
	return logSource{casefile.KindArchive, found.address, exportsKept, found.read}, err
}

func (a archive) read(ctx context.Context, s *session, span casefile.Subscription, _ time.Time) ([]casefile.Listing, error) {
	const mostSlices = 64
	parts := cut(casefile.KindArchive, span, 4*time.Hour, mostSlices)
	// A blob holds what arrived in its hour, so a late event is in the next one.
	parts[0].From, parts[len(parts)-1].To = span.From.Truncate(time.Hour), span.To.Add(time.Hour)
	return readSlices(parts, requestsAtOnce, func(slice casefile.Listing) (casefile.Listing, error) {
		return s.obtain(ctx, slice, func(listing *casefile.Listing) error {
			err := a.save(ctx, s, listing, a.prefix+"resourceId=/SUBSCRIPTIONS/"+strings.ToUpper(span.ID)+"/")
			if _, isDisks := errors.AsType[*fs.PathError](err); err == nil || isDisks || ctx.Err() != nil {
				return cmp.Or(ctx.Err(), err)
			}
			return problemOf(err)
		})
	})
}

// save takes the blobs whose hour starts within the listing's bounds. It lists a day at a time.
func (a archive) save(ctx context.Context, s *session, listing *casefile.Listing, prefix string) error {
	const dayLayout, hourLayout = "y=2006/m=01/d=02/", "y=2006/m=01/d=02/h=15"
	for date := listing.From.Truncate(day); date.Before(listing.To); date = date.Add(day) {
		pager := a.client.NewListBlobsFlatPager(&container.ListBlobsFlatOptions{Prefix: new(prefix + date.Format(dayLayout))})
		for pager.More() {
			page, err := pager.NextPage(ctx)
			if err != nil {
				return err
			}
			if page.Segment == nil {
				return errors.New("the reply is not a list of blobs")
			}
			for _, item := range page.Segment.BlobItems {
				if item.Name == nil {
					continue
				}
				name := strings.TrimPrefix(*item.Name, prefix)
				hour, err := time.Parse(hourLayout, name[:min(len(name), len(hourLayout))])
				if err != nil || hour.Before(listing.From) || !hour.Before(listing.To) {
					continue
				}
				if err := a.download(ctx, s, listing, *item.Name); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (a archive) download(ctx context.Context, s *session, listing *casefile.Listing, name string) error {
	response, err := a.client.NewBlobClient(name).DownloadStream(ctx, nil)
	if err != nil {
		return err
	}
	if response.ContentLength != nil && *response.ContentLength == 0 {
		return response.Body.Close()
	}
	body := response.NewRetryReader(ctx, nil)
	defer body.Close()
	return s.keep(listing, "GET "+a.address+"/"+name, "", body)
}
