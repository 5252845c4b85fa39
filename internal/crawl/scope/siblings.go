package scope

import (
	"strings"

	"github.com/mirror/mirror/internal/web/filetype"
	"github.com/mirror/mirror/internal/web/weburl"
)

// TakeSiblings widens the scope to the folder of a start page such as /wiki/Main_Page, if nearly all pages that it
// links to lie beside it. It reports whether it has. It leaves the scope alone if the user has chosen a reach.
func (s *Scope) TakeSiblings(start weburl.URL, linked []weburl.URL) bool {
	const leastSiblings = 3
	folder := start.Folder()
	if s.Reach != "" || s.Holds(folder) {
		return false
	}
	siblings, children, all := 0, 0, 0
	seen := map[weburl.URL]bool{start: true}
	for _, u := range linked {
		// A link with a query usually leads to a tool, and each page has one to the site's root.
		if seen[u] || u.Origin() != start.Origin() || u.Query() != "" || filetype.IsFile(u.Path()) || u.Path() == "/" {
			continue
		}
		seen[u] = true
		all++
		name, isInFolder := strings.CutPrefix(string(u), string(folder))
		switch {
		case s.Holds(u):
			children++
		case isInFolder && (folder.Path() != "/" || !strings.Contains(name, "/")):
			siblings++
		}
	}
	// A page with pages of its own below it heads a section, however large the site's menu is.
	headsSection := children > 0 && (folder.Path() == "/" || 10*children > all)
	if siblings < leastSiblings || 5*siblings < 4*all || headsSection {
		return false
	}
	s.opened.addFolder(folder)
	return true
}
