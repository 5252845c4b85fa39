package links

import (
	"strings"

	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/web/weburl"
)

// Canonical returns the URL that a page names as its true one, or else its own.
// written is the href of its <link rel=canonical>, or "".
func Canonical(site *weburl.Site, page *catalog.Entry, body []byte, written string) weburl.URL {
	base := page.Address
	if written != "" && !strings.Contains(written, "://") {
		base = Find(site, page.Address, &page.Original, body).BaseURL
	}
	if written == "" {
		written = CanonicalInHeader(page.Original.Header)
	}
	if u, ok := base.Resolve(written); ok && written != "" {
		return site.Identity(u, true)
	}
	return page.Address
}
