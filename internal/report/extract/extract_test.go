package extract

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/mirror/mirror/internal/testkit/testsite"
	"github.com/mirror/mirror/pkg/mirror"
	"github.com/mirror/mirror/pkg/store"
)

const article = `<!doctype html><title>Tides</title><meta name=author content=" Ada ">
<h1>High <em>wat</em>er
  today</h1><time datetime=2020-02-03>3 February</time><!-- note -->
<div id=text><p>One</p><p>Two<br>lines</p><script>run()</script></div>
<a>None</a><a href="/a">A</a><a class="@lg" href="mailto:ada@example.com">B</a>
<svg viewBox="0 0 1 1"><use xlink:href="#i"/></svg><form></form>`

// onePage is a transport that has the same page at each URL.
type onePage string

func (p onePage) RoundTrip(r *http.Request) (*http.Response, error) {
	header := http.Header{"Content-Type": {"text/html; charset=utf-8"}}
	return &http.Response{StatusCode: 200, Header: header, Body: io.NopCloser(strings.NewReader(string(p))), Request: r}, nil
}

func TestSelectors(t *testing.T) {
	for selector, want := range map[string][]string{
		"h1":                              {"High water today"},
		"#text":                           {"One Two lines"},
		"#text@html":                      {"<p>One</p><p>Two<br/>lines</p><script>run()</script>"},
		"script":                          {"run()"},
		"title, time":                     {"Tides", "3 February"},
		"meta[name=author]@content":       {"Ada"},
		"a@HREF":                          {"/a", "mailto:ada@example.com"},
		`a[href$="@example.com"]`:         {"B"},
		`.\@lg`:                           {"B"},
		"svg@viewbox":                     {"0 0 1 1"},
		"use@xlink:href":                  {"#i"},
		"form":                            {""},
		"table":                           nil,
		"//time/@datetime":                {"2020-02-03"},
		"(//p)[2]/text()":                 {"Two", "lines"},
		"//a[@href='/a']":                 {"A"},
		"//comment()":                     {"note"},
		"xpath:html/head/title":           {"Tides"},
		"count(//a) * 1000000":            {"3000000"},
		"boolean(//table)":                {"false"},
		"concat(//title, ')')":            {"Tides)"},
		"substring-after(//time, '3 Fe')": {"bruary"},
	} {
		fields, err := ParseFields([]string{"value=" + selector})
		testsite.Must(t, err)
		cells, err := newScraper(onePage(article), fields, true).scrape("http://site.test/")
		testsite.Must(t, err)
		testsite.Equal(t, selector, fmt.Sprintf("%q", cells[0].values), fmt.Sprintf("%q", want))
	}
}

// The XPath library keeps the state of string-join in the compiled expression.
func TestScrapersShareNoCompiledExpression(t *testing.T) {
	fields, err := ParseFields([]string{"value=//ul[string-join(li, '') = 'ab']/@id"})
	testsite.Must(t, err)
	var workers sync.WaitGroup
	for _, id := range []string{"one", "two", "three"} {
		page := onePage(strings.Repeat("<ul id="+id+"><li>a<li>b</ul><ul id=other><li>c</ul>", 500))
		workers.Go(func() {
			for range 10 {
				cells, err := newScraper(page, fields, false).scrape("http://site.test/")
				testsite.Equal(t, "the matches", fmt.Sprint(cells, err), "[{["+id+"] 500}] <nil>")
			}
		})
	}
	workers.Wait()
}

func TestBadFieldsAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"h1":            "needs a name and a selector",
		"a[rel=next]":   "needs a name and a selector",
		"t=":            "needs a name and a selector",
		"url=a@href":    `already a column "url"`,
		"t=h1[":         `in the field t, "h1[" is not a valid CSS selector`,
		"t=a@":          "not a valid CSS selector",
		"t=@href":       "not a valid CSS selector",
		"t=h1::text":    "not a valid CSS selector",
		"t=//h1[":       `in the field t, "//h1[" is not a valid XPath expression`,
		"t=//h1]":       "text after its end",
		"t=//h1)":       "text after its end",
		"t=//div p":     "text after its end",
		"t=nosuch(//a)": "not a valid XPath expression",
	} {
		_, err := ParseFields([]string{text})
		testsite.Contains(t, fmt.Sprint(text, ": ", err), want)
	}
}

func FuzzField(f *testing.F) {
	for _, seed := range []string{"a=a[x='@']@href", "a=//a[matches(., 'A')]/@href", "a=sum(//a)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		fields, err := ParseFields([]string{text})
		if err != nil {
			return
		}
		cells, err := newScraper(onePage(article), fields, false).scrape("http://site.test/")
		if err == nil {
			testsite.Equal(t, "values", len(cells[0].values), min(cells[0].matches, 1))
		}
	})
}

func TestEachPageOfACopyGetsARow(t *testing.T) {
	site := testsite.Start(t, testsite.Routes{
		"/":      testsite.Links("/bom", "/koi", "/wide", "/deep", "/old", "/lost", "/a.txt", "/q?a=100%&b='|'"),
		"/bom":   testsite.File("text/html; charset=iso-8859-1", "\ufeff<title>Café</title>"),
		"/koi":   testsite.File("text/html", "<meta charset=koi8-r><title>\xcd\xc9\xd2</title>"),
		"/wide":  testsite.File("text/html", "\xff\xfe"+strings.Join(strings.Split("<title>Wide</title>", ""), "\x00")+"\x00"),
		"/deep":  testsite.HTML(strings.Repeat("<div>", 2000)),
		"/old":   testsite.Redirect("/bom"),
		"/a.txt": testsite.File("text/plain", "<title>Text</title>"),
		"*":      testsite.HTML("<title>Query</title>"),
		"/lost":  http.NotFoundHandler(),
	})
	dir := t.TempDir()
	_, err := mirror.Get(t.Context(), mirror.Options{URLs: []string{site.URL}, Dir: dir})
	testsite.Must(t, err)
	site.Stop()
	saved, err := store.Open(dir)
	testsite.Must(t, err)
	defer saved.Close()

	fields, err := ParseFields([]string{"css=head > title", "xpath=//head/title"})
	testsite.Must(t, err)
	var got strings.Builder
	options := Options{Fields: fields, OnUnreadable: func(url string, _ error) { fmt.Fprintln(&got, url, "is unreadable") }}
	result, err := Run(t.Context(), saved, options, func(row Row) error {
		_, err := fmt.Fprintln(&got, row.URL, row.Values)
		return err
	})
	testsite.Must(t, err)
	testsite.Equal(t, "rows", strings.ReplaceAll(got.String(), site.URL, ""), `/ [[] []]
/bom [[Café] [Café]]
/deep is unreadable
/koi [[мир] [мир]]
/q?a=100%&b=%27|%27 [[Query] [Query]]
/wide [[Wide] [Wide]]
`)
	testsite.Equal(t, "counts", fmt.Sprint(result), "{6 5 1 0 [{4 0} {4 0}]}")
}
