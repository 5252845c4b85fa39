package scope

import (
	"maps"
	"slices"
	"sync"

	"github.com/mirror/mirror/internal/web/weburl"
)

// area is the part of the site that the start URLs have opened. A start URL that redirects makes it grow while the
// workers read it, so it is safe for concurrent use.
type area struct {
	mu sync.RWMutex
	// folders holds URLs that end in a slash, and pages holds URLs without a query.
	folders, pages map[weburl.URL]bool
	domains        []string
	hasAdminPage   bool
}

func newArea() *area {
	return &area{folders: map[weburl.URL]bool{}, pages: map[weburl.URL]bool{}}
}

func (a *area) addPage(page weburl.URL) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.pages[page] = true
	a.hasAdminPage = a.hasAdminPage || adminArea.MatchString(page.Path())
}

func (a *area) addFolder(folder weburl.URL) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.folders[folder] = true
}

func (a *area) addDomain(domain string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.Contains(a.domains, domain) {
		a.domains = append(a.domains, domain)
	}
}

func (a *area) sortedFolders() []weburl.URL {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return slices.Sorted(maps.Keys(a.folders))
}

// holdsPath reports whether u is one of the pages, or lies below one of the folders.
func (a *area) holdsPath(u weburl.URL) bool {
	a.mu.RLock()
	defer a.mu.RUnlock()
	origin, path := len(u.Origin()), u.Path()
	for i := range len(path) {
		if path[i] == '/' && a.folders[u[:origin+i+1]] {
			return true
		}
	}
	return a.pages[u[:origin+len(path)]]
}

// holdsHost reports whether the host of u lies within one of the domains.
func (a *area) holdsHost(u weburl.URL) bool {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return slices.ContainsFunc(a.domains, func(domain string) bool { return within(u.Hostname(), domain) })
}

// startsInAdmin reports whether one of the start pages lies in a site's admin area.
func (a *area) startsInAdmin() bool {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.hasAdminPage
}
