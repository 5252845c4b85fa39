package mirror_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mirror/mirror/internal/browser/sample"
	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/crawl"
	"github.com/mirror/mirror/internal/crawl/scope"
	"github.com/mirror/mirror/internal/testkit/testsite"
	"github.com/mirror/mirror/internal/web/pageload"
	"github.com/mirror/mirror/internal/web/weburl"
	"github.com/mirror/mirror/pkg/fetch"
)

// These tests join the crawl and the sampler as Get does, with a browser that costs no time.

// paperBrowser obeys comments such as <!--data /a/QUERY-->, which no scan reads.
type paperBrowser struct {
	mu     sync.Mutex
	opened []string
}

var paperRequest = regexp.MustCompile(`<!--(data|image) (\S+)-->`)

func (*paperBrowser) Tabs() int { return 4 }

func (b *paperBrowser) Render(ctx context.Context, entry *catalog.Entry, page pageload.Page) (pageload.Result, error) {
	b.mu.Lock()
	b.opened = append(b.opened, entry.Address.PathQuery())
	b.mu.Unlock()
	_, value, _ := strings.Cut(entry.Address.Query(), "=")
	for _, match := range paperRequest.FindAllStringSubmatch(string(page.Document.Body), -1) {
		u, _ := entry.Address.Resolve(strings.ReplaceAll(match[2], "QUERY", value))
		request := &pageload.Request{URL: string(u), Method: http.MethodGet}
		if match[1] == "data" {
			request.Kind = pageload.Data
		}
		page.Server(ctx, request)
	}
	return pageload.Result{DOM: string(page.Document.Body)}, nil
}

type paperCopy struct {
	t      *testing.T
	w      *catalog.Writer
	config crawl.Config
}

func newPaperCopy(t *testing.T, site *testsite.Site) *paperCopy {
	w, err := catalog.Create(t.TempDir())
	testsite.Must(t, err)
	t.Cleanup(func() { w.Close() })
	return &paperCopy{t, w, crawl.Config{
		Start: []weburl.Typed{{URL: weburl.URL(site.URL + "/")}}, Rules: scope.Rules{Depth: -1}, SameRules: true,
		Settings: []byte("{}"), Load: fetch.Load{Retries: -1},
	}}
}

// crawl returns the pages that the invocation has opened.
func (c *paperCopy) crawl() []string {
	browser := &paperBrowser{}
	c.config.Browser, c.config.Sampler = browser, sample.New(sample.Sample)
	if c.config.RendersAll {
		c.config.Sampler = sample.New(sample.All)
	}
	crawler, err := crawl.New(c.config)
	testsite.Must(c.t, err)
	defer crawler.Close()
	testsite.Must(c.t, crawler.Begin(c.t.Context(), c.w))
	testsite.Must(c.t, crawler.Crawl(c.t.Context(), nil))
	_, err = crawler.Conclude()
	testsite.Must(c.t, err)
	testsite.Must(c.t, c.w.Commit())
	slices.Sort(browser.opened)
	return browser.opened
}

const loader = `<script src=/loader.js></script>`

// articles returns a site of 60 pages with one script. Each gets the markup that extra returns.
func articles(extra func(n int) string) testsite.Routes {
	routes := testsite.Routes{
		"/loader.js": testsite.File("text/javascript", `fetch(document.querySelector(".album").title)`),
	}
	front := loader
	for n := range 60 {
		front += fmt.Sprintf(`<a href=/a/%d>a</a>`, n)
		routes[fmt.Sprint("/a/", n)] = testsite.HTML(loader + "Article " + strings.Repeat("z", n) + extra(n))
		routes[fmt.Sprint("/files/", n)] = testsite.File("application/json", "{}")
	}
	routes["/"] = testsite.HTML(front)
	return routes
}

func albums(kind string) func(n int) string {
	return func(n int) string {
		if n%10 != 7 {
			return ""
		}
		return fmt.Sprintf(`<p class=album><!--%s /files/%d-->`, kind, n)
	}
}

func TestTheSampleFindsTheFewPagesThatLoadFilesOfTheirOwn(t *testing.T) {
	site := testsite.Start(t, articles(albums("data")))
	opened := newPaperCopy(t, site).crawl()
	testsite.Contains(t, site.Asked(), "/files/17 /files/27 /files/37 /files/47 /files/57 /files/7")
	if len(opened) > 12 {
		t.Errorf("these were opened: %v", opened)
	}
}

func TestScriptsThatCannotLoadAnythingNeedNoBrowser(t *testing.T) {
	routes := articles(func(int) string { return `<script>if (location.hash) document.cookie = "seen=1"</script>` })
	routes["/loader.js"] = testsite.File("text/javascript", `menu.onclick = () => menu.classList.toggle("open")`)
	c := newPaperCopy(t, testsite.Start(t, routes))
	testsite.Equal(t, "opened pages", len(c.crawl()), 0)
	c.config.RendersAll = true
	testsite.Equal(t, "opened pages when all are asked for", len(c.crawl()), 61)
}

func TestQueryVariantsAreOpenedOnlyIfTheyLoadByTheirQuery(t *testing.T) {
	// Which variant is tried depends on the order of the responses, so the shared file's URL must hold no item's ID.
	for request, want := range map[string]int{"/files/shared": 3, "/files/QUERY": 11} {
		routes, front := articles(func(int) string { return "" }), loader
		routes["/files/shared"] = testsite.File("application/json", "{}")
		for n := range 10 {
			front += fmt.Sprintf(`<a href="/item?id=%d">a</a>`, n)
			routes[fmt.Sprint("/item?id=", n)] = testsite.HTML(loader + "<h1>Item</h1><!--data " + request + "-->")
		}
		routes["/"] = testsite.HTML(front)
		c := newPaperCopy(t, testsite.Start(t, routes))
		c.config.RendersAll = true
		testsite.Equal(t, "pages opened with "+request, len(c.crawl()), want)
	}
}

func TestAnUpdateOpensOnlyWhatHasChangedOrLoadsData(t *testing.T) {
	site := testsite.Start(t, articles(albums("image")))
	c := newPaperCopy(t, site)
	first := c.crawl()
	site.Asked()
	testsite.Equal(t, "pages opened after no change", len(c.crawl()), 0)
	testsite.Contains(t, site.Asked(), "/files/17 /files/27")

	site.Set(testsite.Routes{"/a/8": testsite.HTML(loader + `New <p class=album><!--data /files/8-->`)})
	testsite.Equal(t, "after a page has changed", strings.Join(c.crawl(), " "), "/a/8")
	testsite.Equal(t, "the page that loads data", strings.Join(c.crawl(), " "), "/a/8")

	site.Set(testsite.Routes{"/loader.js": testsite.File("text/javascript", `fetch(document.querySelector(".album").lang)`)})
	testsite.Equal(t, "the sample after the script has changed", len(c.crawl()) > len(first), true)
}

func TestAResumedRunOpensWhatIsLeft(t *testing.T) {
	site := testsite.Start(t, articles(albums("data")))
	c := newPaperCopy(t, site)
	c.config.Limits.Pages = 25
	opened := slices.Concat(c.crawl(), c.crawl(), c.crawl())
	for n := 7; n < 60; n += 10 {
		testsite.Equal(t, fmt.Sprint("openings of album ", n), strings.Count(strings.Join(opened, " ")+" ", fmt.Sprint("/a/", n, " ")), 1)
	}
}

func TestAScriptGetsNoMoreThanALinkWould(t *testing.T) {
	site := testsite.Start(t, testsite.Routes{
		"/": testsite.HTML(`<script>fetch(a + b)</script><a href=/next>Next</a><a href=/session/7>Log out</a>
			<!--data /next--><!--image /session/7--><!--data /vote?_wpnonce=1--><!--data /list--><!--image /matomo.php-->
			<!--image https://www.google-analytics.com/collect-->`),
		"*": testsite.Echo,
	})
	c := newPaperCopy(t, site)
	c.config.LoggedIn, c.config.Limits.Pages, c.config.Rules.AssetHosts = true, 1, []string{}
	c.crawl()
	testsite.Equal(t, "requests", site.Asked(), "/ /list")
	tracker, err := c.w.FindURL("https://www.google-analytics.com/collect")
	testsite.Must(t, err)
	testsite.Equal(t, "the tracker's id", tracker, 0)
}
