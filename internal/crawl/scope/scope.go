// Package scope decides whether a crawl wants a URL, and why not, from the URL and its discovery alone.
package scope

import (
	"net"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/mirror/mirror/internal/output/option"
	"github.com/mirror/mirror/internal/web/filetype"
	"github.com/mirror/mirror/internal/web/urlpattern"
	"github.com/mirror/mirror/internal/web/weburl"
)

// Scope holds the user's rules, and the part of the site that the start URLs have opened.
// It is safe for concurrent use.
type Scope struct {
	Rules
	// LoggedIn says that requests carry something that may log them in.
	LoggedIn bool

	site             *weburl.Site
	include, exclude urlpattern.List
	opened           *area
}

// New returns a scope that holds no page until it is widened.
func New(rules Rules, site *weburl.Site, loggedIn bool) (*Scope, error) {
	if !slices.Contains([]Reach{"", Folder, Host, Domain}, rules.Reach) {
		return nil, rules.Names.Errorf("%s is folder, host or domain, not %q", option.Reach, rules.Reach)
	}
	include, err := urlpattern.Compile(rules.Include)
	if err != nil {
		return nil, rules.Names.Errorf("%s %w", option.Include, err)
	}
	exclude, err := urlpattern.Compile(rules.Exclude)
	if err != nil {
		return nil, rules.Names.Errorf("%s %w", option.Exclude, err)
	}
	return &Scope{Rules: rules, LoggedIn: loggedIn, site: site, include: include, exclude: exclude, opened: newArea()}, nil
}

// Widen takes in the pages below a start URL, and reports whether that added any.
func (s *Scope) Widen(start weburl.URL) bool {
	if s.Reach == Domain {
		s.opened.addDomain(domainOf(start))
	}
	page := weburl.URL(start.Origin() + start.Path())
	folder := s.folderOf(page)
	known := s.Holds(page) && s.Holds(folder)
	s.opened.addPage(page)
	s.opened.addFolder(folder)
	return !known
}

// Folders returns the folders that the start URLs have opened, in order.
func (s *Scope) Folders() []weburl.URL { return s.opened.sortedFolders() }

// folderOf returns the folder that a start page opens. A page without an extension, such as /blog, opens /blog/.
func (s *Scope) folderOf(page weburl.URL) weburl.URL {
	hasExtension := filetype.ByPath(page.Path()) != "" || filetype.IsServerSide(filetype.Extension(page.Path()))
	switch {
	case s.Reach == Host || s.Reach == Domain:
		return weburl.URL(page.Origin() + "/")
	case page == page.Folder() || hasExtension:
		return page.Folder()
	}
	return page + "/"
}

func domainOf(u weburl.URL) string {
	name := u.Hostname()
	domain, err := publicsuffix.EffectiveTLDPlusOne(name)
	if err != nil || net.ParseIP(strings.Trim(name, "[]")) != nil {
		return name
	}
	return domain
}

func within(name, domain string) bool { return name == domain || strings.HasSuffix(name, "."+domain) }

// Owns reports whether u is on a host whose pages may be copied.
func (s *Scope) Owns(u weburl.URL) bool { return s.site.Owns(u) || s.opened.holdsHost(u) }

// Holds reports whether u lies in the part of the site that the start URLs have opened.
func (s *Scope) Holds(u weburl.URL) bool { return s.opened.holdsPath(u) || s.opened.holdsHost(u) }

// AllowsAssetHost reports whether assets may come from the host of u.
func (s *Scope) AllowsAssetHost(u weburl.URL) bool {
	if s.AssetHosts == nil || s.Owns(u) {
		return true
	}
	return slices.ContainsFunc(s.AssetHosts, func(host string) bool {
		return host == u.Host() || within(u.Hostname(), strings.TrimPrefix(host, "*."))
	})
}
