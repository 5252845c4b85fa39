package scope

import (
	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/content/links"
	"github.com/mirror/mirror/internal/crawl/ledger"
	"github.com/mirror/mirror/internal/web/filetype"
	"github.com/mirror/mirror/internal/web/tracker"
	"github.com/mirror/mirror/internal/web/weburl"
)

const maxURLSize = 8 << 10

// Judge returns the best verdict that any of the discovery's roles gets.
func (s *Scope) Judge(u weburl.URL, d *ledger.Discovery) ledger.Verdict {
	if len(u) <= maxURLSize {
		return s.judgeRoles(u, d)
	}
	// Some rules cost the square of a URL's length.
	verdict := s.judgeRoles(u[:min(len(u), len(u.Origin())+maxURLSize)], d)
	if verdict.IsWanted() {
		return ledger.Failed(catalog.OverLimit, "the URL is longer than 8 KiB")
	}
	return verdict
}

func (s *Scope) judgeRoles(u weburl.URL, d *ledger.Discovery) ledger.Verdict {
	switch {
	case d.Roles.Has(catalog.AsStart):
		return ledger.Wanted
	case d.Roles.Has(catalog.AsSitemap):
		if s.AllowsAssetHost(u) {
			return ledger.Wanted
		}
	case d.Roles.MayBeAsset():
		return s.judgeAssetOrLink(u, d)
	case d.Roles.Has(catalog.AsAnyLink | catalog.AsListed | catalog.AsGuessedLink):
		return s.judgeLink(u, d)
	case s.Owns(u):
		return ledger.Skipped(catalog.OnlyMentioned)
	}
	return ledger.Remote
}

// judgeAssetOrLink gives an unwanted asset a second chance, if a link leads to it too.
func (s *Scope) judgeAssetOrLink(u weburl.URL, d *ledger.Discovery) ledger.Verdict {
	asAsset := s.judgeAsset(u, d.Roles)
	if asAsset.IsWanted() || !d.Roles.Has(catalog.AsAnyLink) {
		return asAsset
	}
	asLink := s.judgeLink(u, d)
	if asLink.IsWanted() || asLink == ledger.Remote && !d.Roles.Has(catalog.AsAsset) {
		return asLink
	}
	return asAsset
}

func (s *Scope) judgeAsset(u weburl.URL, roles catalog.Role) ledger.Verdict {
	switch {
	case s.exclude.Match(u):
		return ledger.Skipped(catalog.Excluded)
	case s.HTMLOnly:
		return ledger.Skipped(catalog.NotHTML)
	case !s.AllowsAssetHost(u):
		return ledger.Skipped(catalog.OtherHost)
	case s.LoggedIn && s.Owns(u) && (!roles.Has(catalog.AsAsset) || namesAction(u)) && s.unsafe(u, 0):
		return ledger.Skipped(catalog.Unsafe)
	case s.isRiskyGuess(u, roles):
		return ledger.Skipped(catalog.Guessed)
	}
	return ledger.Wanted
}

// isRiskyGuess reports whether a URL is only a guess, and might act on the site under any name. A script that names
// it may well do so for a button that nobody was going to press.
func (s *Scope) isRiskyGuess(u weburl.URL, roles catalog.Role) bool {
	return s.LoggedIn && roles.OnlyGuessed() && s.Owns(u) && !filetype.IsFile(u.Path()) && !s.isIncludedByName(u)
}

func (s *Scope) judgeLink(u weburl.URL, d *ledger.Discovery) ledger.Verdict {
	isFile := d.FromFile || filetype.IsFile(u.Path())
	// A download that redirects to a storage host is still the site's file.
	isStoredElsewhere := isFile && (d.Hops > 0 || d.OnAssetHost) && s.AllowsAssetHost(u)
	isForeignFrame := s.isForeignFrame(u, d.Roles)
	switch {
	case !s.Owns(u) && !isStoredElsewhere && !isForeignFrame:
		return ledger.Remote
	case s.exclude.Match(u):
		return ledger.Skipped(catalog.Excluded)
	case d.Roles.OnlyNoFollow() && !s.FollowNoFollow:
		return ledger.Skipped(catalog.NoFollow)
	case s.LoggedIn && (!d.FromFile || namesAction(u)) && s.unsafe(u, d.Roles): // A download often has a token.
		return ledger.Skipped(catalog.Unsafe)
	case s.isRiskyGuess(u, d.Roles):
		return ledger.Skipped(catalog.Guessed)
	case s.HTMLOnly && filetype.IsFile(u.Path()):
		return ledger.Skipped(catalog.NotHTML)
	}
	if !isFile && !isForeignFrame {
		if verdict := s.JudgePage(u); !verdict.IsWanted() {
			return verdict
		}
	}
	if s.LimitsDepth() && d.Depth > s.Depth {
		return ledger.Skipped(catalog.TooDeep)
	}
	return ledger.Wanted
}

// isForeignFrame reports whether u is a frame's page on another host, which is saved as the assets of that host are.
func (s *Scope) isForeignFrame(u weburl.URL, roles catalog.Role) bool {
	if !roles.Has(catalog.AsFrame) || s.Owns(u) || s.HTMLOnly {
		return false
	}
	return s.AllowsAssetHost(u) && !links.NeedsItsServer(u) && !tracker.Is(string(u))
}

// JudgePage returns the verdict for u as a page.
func (s *Scope) JudgePage(u weburl.URL) ledger.Verdict {
	switch {
	case !s.Owns(u):
		return ledger.Remote
	case !s.Holds(u):
		return ledger.Skipped(catalog.OutOfScope)
	case len(s.include) > 0 && !s.include.Match(u):
		return ledger.Skipped(catalog.NotIncluded)
	case s.SkipQuery && u.Query() != "":
		return ledger.Skipped(catalog.HasQuery)
	}
	return ledger.Wanted
}

// JudgeFetchedPage returns the verdict for a URL that has turned out to be a page.
// One that was fetched as a file is wanted only if it belongs to the site's pages anyway.
func (s *Scope) JudgeFetchedPage(u weburl.URL, roles catalog.Role) ledger.Verdict {
	isPartOfPage := roles.Has(catalog.AsRequested) && !filetype.IsFile(u.Path())
	switch {
	case roles.Has(catalog.AsStart), s.isForeignFrame(u, roles):
		return ledger.Wanted
	case isPartOfPage && (roles.Has(catalog.AsAsset) || s.Owns(u)):
		return ledger.Wanted
	case roles.OnlyGuessed() && !roles.Has(catalog.AsGuessedLink):
		return ledger.Skipped(catalog.Absent)
	}
	return s.JudgePage(u)
}

// Hides reports whether an original that is no page stays out of the tree.
func (s *Scope) Hides(u weburl.URL, roles catalog.Role) bool {
	return s.HTMLOnly || roles.OnlySitemap() && !s.site.Owns(u)
}

// unsafe reports whether a GET of u may act on the site, and no include pattern asks for it by name.
func (s *Scope) unsafe(u weburl.URL, roles catalog.Role) bool {
	if !roles.OnlyActionLink() && !mayAct(u, s.opened.startsInAdmin()) {
		return false
	}
	return !s.isIncludedByName(u)
}

// isIncludedByName reports whether an include pattern matches u, and does not take in its whole folder.
// The pattern "/docs/*" narrows the crawl, and is no consent to /docs/delete?id=1.
func (s *Scope) isIncludedByName(u weburl.URL) bool {
	harmless := u.Folder()
	for len(harmless.Path()) > 1 && mayAct(harmless+"x", s.opened.startsInAdmin()) {
		harmless = harmless[:len(harmless)-1].Folder()
	}
	for i := range s.include {
		pattern := s.include[i : i+1]
		if pattern.Match(u) && !pattern.Match(harmless+"x") {
			return true
		}
	}
	return false
}
