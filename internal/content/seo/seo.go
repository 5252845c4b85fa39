// Package seo reads what a page tells search engines, and finds what would cost it visitors from them.
package seo

import (
	"maps"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/content/links"
	"github.com/mirror/mirror/internal/content/pagetext"
	"github.com/mirror/mirror/internal/web/robots"
	"github.com/mirror/mirror/internal/web/weburl"
)

// Facts is what one page tells search engines.
type Facts struct {
	// NoIndex names the tag or the header that forbids indexing, or is "".
	NoIndex string
	// BannedAgent is a search engine's crawler that robots.txt keeps from the page, or "". The caller sets it.
	BannedAgent string
	// Canonical is "" if the page names none.
	Canonical weburl.URL
	// Alternates maps each hreflang to its URL.
	Alternates map[string]weburl.URL
	// DataTypes are the types of the structured data, sorted. BadData says that some JSON-LD is not valid JSON.
	DataTypes []string
	BadData   bool
	HasH1     bool
	// H1 holds the texts of the <h1> elements, with those of the main content first.
	H1 []string
	// Base is the URL against which the page's links are resolved.
	Base weburl.URL
}

// Read takes a page from [pagetext.ReadParts].
func Read(address weburl.URL, header catalog.Header, page *pagetext.Page) Facts {
	f := Facts{Base: address, HasH1: page.Parts.HasH1, Alternates: map[string]weburl.URL{}}
	if base, ok := address.Resolve(page.Parts.Base); ok {
		f.Base = base
	}
	switch {
	case page.NoIndex:
		f.NoIndex = "a robots meta tag"
	case HeaderForbidsIndex(header):
		f.NoIndex = "the header X-Robots-Tag"
	}
	if page.Canonical != "" {
		f.Canonical, _ = f.Base.Resolve(page.Canonical)
	}
	if link := links.CanonicalInHeader(header); link != "" && f.Canonical == "" {
		f.Canonical, _ = address.Resolve(link)
	}
	for language, link := range page.Parts.Alternates {
		f.Alternates[language], _ = f.Base.Resolve(link)
	}
	for language, link := range links.AlternatesInHeader(header) {
		f.Alternates[language], _ = address.Resolve(link)
	}
	f.DataTypes, f.BadData = dataTypes(page.Parts)
	for _, chrome := range []bool{false, true} {
		for _, block := range page.Blocks {
			if block.Heading == 1 && block.Chrome == chrome {
				f.H1 = append(f.H1, block.Text)
			}
		}
	}
	return f
}

// Languages returns the page's hreflang values, sorted.
func (f *Facts) Languages() []string { return slices.Sorted(maps.Keys(f.Alternates)) }

// HeaderForbidsIndex reads X-Robots-Tag, where "otherbot: noindex" speaks to that crawler alone.
func HeaderForbidsIndex(header catalog.Header) bool {
	for name, value := range header.Fields() {
		if !strings.EqualFold(name, "X-Robots-Tag") {
			continue
		}
		forUs := true
		for rule := range strings.SplitSeq(strings.ToLower(value), ",") {
			agent, rest, named := strings.Cut(strings.TrimSpace(rule), ":")
			isDirective := strings.HasPrefix(agent, "max-") || agent == "unavailable_after"
			if named && !isDirective && !strings.Contains(agent, " ") {
				forUs, rule = agent == "googlebot", rest
			}
			words := strings.Fields(rule)
			if forUs && (slices.Contains(words, "noindex") || slices.Equal(words, []string{"none"})) {
				return true
			}
		}
	}
	return false
}

// Robots is what a robots.txt says to the large search engines. The zero value allows all.
type Robots []*robots.Rules

var agents = []string{"Googlebot", "Bingbot"}

// ParseRobots reads a robots.txt.
func ParseRobots(body []byte) (r Robots) {
	for _, agent := range agents {
		r = append(r, robots.Parse(body, agent))
	}
	return r
}

// RobotsOf returns the robots.txt of a copy's home. It allows all if the copy has none.
func RobotsOf(view *catalog.View) (Robots, error) {
	entry, err := view.Find(weburl.URL(view.Run.Site.Home() + "/robots.txt"))
	if entry != nil {
		entry, err = view.Final(entry)
	}
	if err != nil || entry == nil || entry.State != catalog.Saved {
		return nil, err
	}
	body, err := view.Read(entry.Original.Body)
	if catalog.Lost(err) {
		return nil, nil
	}
	return ParseRobots(body), err
}

// BannedAgent returns the first crawler that may not fetch a path with its query, or "".
func (r Robots) BannedAgent(pathAndQuery string) string {
	for i, rules := range r {
		if !rules.Allows(pathAndQuery) {
			return agents[i]
		}
	}
	return ""
}
