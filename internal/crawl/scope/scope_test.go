package scope

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/crawl/ledger"
	"github.com/mirror/mirror/internal/testkit/testsite"
	"github.com/mirror/mirror/internal/web/weburl"
)

const origin = "http://site.test"

func newScope(t testing.TB, start string, loggedIn bool, change func(*Rules)) *Scope {
	rules := Rules{Depth: -1}
	if change != nil {
		change(&rules)
	}
	s, err := New(rules, &weburl.Site{Origins: []string{origin}}, loggedIn)
	testsite.Must(t, err)
	s.Widen(weburl.URL(origin + start))
	return s
}

func address(link string) weburl.URL {
	if strings.HasPrefix(link, "/") {
		return weburl.URL(origin + link)
	}
	return weburl.URL(link)
}

// outcome names a verdict by its reason, or else by its state.
func outcome(v ledger.Verdict) string {
	if v.Reason != "" {
		return string(v.Reason)
	}
	return string(v.State)
}

func TestJudge(t *testing.T) {
	link, asset := ledger.Discovery{Roles: catalog.AsLink}, ledger.Discovery{Roles: catalog.AsAsset}
	for _, c := range []struct {
		url    string
		how    ledger.Discovery
		change func(*Rules)
		want   string
	}{
		{"/docs/a", link, nil, "pending"},
		{"/docs-old", link, nil, "scope"},
		{"/docs-old", link, func(r *Rules) { r.Reach = Host }, "pending"},
		{"/files/a.pdf", link, nil, "pending"},
		{"/files/a.pdf", link, func(r *Rules) { r.HTMLOnly = true }, "html-only"},
		{"http://other.test/", link, nil, "remote"},
		{"http://other.test/a.pdf", link, nil, "remote"},
		{"http://other.test/blob", ledger.Discovery{Roles: catalog.AsLink, Hops: 1, FromFile: true}, nil, "pending"},
		{"http://sub.site.test/", link, func(r *Rules) { r.Reach = Domain }, "pending"},
		{"http://cdn.test/a.png", asset, nil, "pending"},
		{"http://cdn.test/a.png", asset, func(r *Rules) { r.AssetHosts = []string{} }, "asset-host"},
		{"http://a.cdn.test/a.png", asset, func(r *Rules) { r.AssetHosts = []string{"cdn.test"} }, "pending"},
		{"/a.png", asset, func(r *Rules) { r.Exclude = []string{"*.png"} }, "exclude"},
		{"/docs/a", link, func(r *Rules) { r.Include = []string{"/docs/b*"} }, "include"},
		{"/docs/a?x", link, func(r *Rules) { r.SkipQuery = true }, "query"},
		{"/docs/a?x", ledger.Discovery{Roles: catalog.AsNoFollowLink}, nil, "nofollow"},
		{"/docs/a?x", ledger.Discovery{Roles: catalog.AsNoFollowLink | catalog.AsListed}, nil, "pending"},
		{"/docs/a", ledger.Discovery{Roles: catalog.AsLink, Depth: 2}, func(r *Rules) { r.Depth = 1 }, "depth"},
		{"/docs/a", ledger.Discovery{Roles: catalog.AsMention}, nil, "mention"},
		{"/elsewhere", ledger.Discovery{Roles: catalog.AsStart}, nil, "pending"},
		{"/docs/" + strings.Repeat("x", 9000), link, nil, "limit"},
		{"/docs/logout", link, nil, "pending"},
	} {
		s := newScope(t, "/docs/", false, c.change)
		testsite.Equal(t, c.url[:min(len(c.url), 40)], outcome(s.Judge(address(c.url), &c.how)), c.want)
	}
}

func TestWithALoginLinksThatActAreSkipped(t *testing.T) {
	acting := strings.Fields(`/logout /users/sign_out /Account/LogOff /logout.ashx /logout.html /j_spring_security_logout
		/index.php?route=account/logout /index.php?title=Special:UserLogout /?page=logout /wp-login.php?action=logout
		/index.php?r=post/delete&id=3 /index.php?r=post%2Fdelete&id=3 /?q=node/3/delete /index.php?/post/delete/3
		/Home/DeleteUser/3 /user/delete-account /del.php?id=3 /deleteitem.asp?id=3 /posts/1/delete.json /api/delete_all_posts
		/item?delete=3 /item?removeId=3 /x.do?method=deleteUser /x?task=user.logout /x?f=deleteUser /x?csrf_token=1 /wp-admin/`)
	harmless := strings.Fields(`/blog/how-to-delete-a-file /blog/delete-a-file /blog/how-to-log-out /wiki/How_to_delete_files
		/wiki/Tree_removal /docs/removeChild.html /search?q=delete /?s=log+out /admin/delete.png /admin-guide /a.pdf?token=1
		/model /delivery /catalog-outlet /casa-del-mar /del-mar /blogout /index.php?title=How_to_delete_files /?icon=img/delete.png
		/deleted-scenes /trashcan-reviews`)
	s := newScope(t, "/", true, nil)
	for want, paths := range map[string][]string{"unsafe": acting, "pending": harmless} {
		for _, path := range paths {
			testsite.Equal(t, path, outcome(s.Judge(address(path), &ledger.Discovery{Roles: catalog.AsLink})), want)
		}
	}
}

func TestWithALoginOnlyGuessedFilesAreRequested(t *testing.T) {
	s := newScope(t, "/", true, func(r *Rules) { r.Include = []string{"/*", "/api/menu"} })
	guess := catalog.AsGuess | catalog.AsRequested
	for _, c := range []struct {
		path  string
		roles catalog.Role
		want  string
	}{
		{"/api/reset", guess, "guessed"},
		{"/next", catalog.AsGuessedLink, "guessed"},
		{"/api/clear_cache/delete.json", guess, "unsafe"},
		{"/img/a.png", guess, "pending"},
		{"/data.json", guess, "pending"},
		{"/api/menu", guess, "pending"},
		{"/api/reset", catalog.AsAsset | catalog.AsRequested, "pending"},
	} {
		testsite.Equal(t, c.path, outcome(s.Judge(address(c.path), &ledger.Discovery{Roles: c.roles})), c.want)
	}
}

func TestTextActs(t *testing.T) {
	for _, c := range []struct {
		text, path string
		want       bool
	}{
		{"Log out", "/session/end", true},
		{"[Logout (ann)]", "/x", true},
		{"Abmelden", "/ende", true},
		{"Delete", "/item.php?x=3", true},
		{"✕ Remove from cart", "/cart/3/x", true},
		{"Beitrag löschen", "/b?id=3", true},
		{"Удалить", "/b?id=3", true},
		{"Delete", "/docs/sql-commands", false},
		{"Delete a file", "/2019/delete-a-file", false},
		{"Remove stains from a woollen coat", "/?p=3", false},
		{"Logging out of a shared computer", "/?p=3", false},
		{"Deleted scenes", "/?p=3", false},
	} {
		testsite.Equal(t, c.text, TextActs(c.text, address(c.path)), c.want)
	}
}

func FuzzSplitWords(f *testing.F) {
	f.Add("Home/DeleteUser3_log-Out")
	f.Fuzz(func(t *testing.T, name string) {
		for _, word := range splitWords(name) {
			if word == "" || strings.ContainsAny(word, "/_-. ") {
				t.Errorf("%q gives the word %q", name, word)
			}
		}
		routeActs(name)
	})
}

// A start URL that redirects widens the scope while the workers judge what they have fetched.
func TestTheScopeMayBeWidenedWhileItJudges(t *testing.T) {
	s := newScope(t, "/", true, func(rules *Rules) { rules.Reach = Domain })
	pageOf := func(n int) weburl.URL { return weburl.URL(fmt.Sprintf("http://site%d.test/admin/", n)) }
	const starts = 200
	var worker sync.WaitGroup
	worker.Go(func() {
		for n := range starts {
			s.Judge(pageOf(n), &ledger.Discovery{Roles: catalog.AsLink})
			testsite.Equal(t, "the verdict on a page of the first start", s.JudgePage(origin+"/a"), ledger.Wanted)
		}
	})
	for n := range starts {
		s.Widen(pageOf(n))
		testsite.Equal(t, "the verdict on a new start", s.JudgePage(pageOf(n)), ledger.Wanted)
	}
	worker.Wait()
}
