package extract

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/antchfx/htmlquery"
	"github.com/gocolly/colly/v2"
	"golang.org/x/net/html"

	"github.com/mirror/mirror/internal/web/weburl"
)

// Colly would take each XPath expression from a cache that all scrapers share, but a compiled one keeps state.
func init() { htmlquery.DisableSelectorCache = true }

// scraper is a Colly collector that reads the fields of one page at a time.
type scraper struct {
	collector *colly.Collector
	fields    []Field
	all       bool

	// These belong to the current page.
	page    weburl.URL
	cells   []cell
	failure error
}

// errRedirects is for a former page whose redirect a later run could not confirm.
var errRedirects = errors.New("the URL redirects")

// cell is what one field has found on one page.
type cell struct {
	values  []string
	matches int
}

// newScraper avoids colly.NewCollector, which lets COLLY_* variables overrule its options.
func newScraper(transport http.RoundTripper, fields []Field, all bool) *scraper {
	c := &colly.Collector{}
	c.Init()
	c.WithTransport(transport)
	c.SetRedirectHandler(func(*http.Request, []*http.Request) error { return errRedirects })
	c.DisableCookies()
	c.SetRequestTimeout(0)
	c.MaxBodySize = 0               // By default, Colly cuts a page at 10 MiB.
	c.AllowURLRevisit = true        // By default, it keeps each URL in memory.
	c.ParseHTTPErrorResponse = true // By default, it takes a 203 for an error.

	s := &scraper{collector: c, fields: fields, all: all}
	c.OnRequest(func(r *colly.Request) {
		// Colly re-encodes some URLs, and could turn one page's URL into another's.
		*r.URL = url.URL{Scheme: r.URL.Scheme, Opaque: strings.TrimPrefix(string(s.page), r.URL.Scheme+":")}
	})
	c.OnResponse(func(r *colly.Response) {
		// The parser would take a byte-order mark for text, and end the page's head there.
		r.Body = bytes.TrimPrefix(r.Body, []byte("\ufeff"))
	})
	c.OnError(func(_ *colly.Response, err error) { s.failure = err })
	for i := range fields {
		s.watch(i)
	}
	return s
}

// watch registers the callback that fills in field i.
func (s *scraper) watch(i int) {
	field := &s.fields[i]
	switch field.kind {
	case cssSelector:
		s.collector.OnHTML(field.selector, func(e *colly.HTMLElement) {
			switch field.attribute {
			case "":
				s.add(i, func() string { return textOf(e.DOM.Get(0)) })
			case innerHTML:
				s.add(i, func() string {
					markup, _ := e.DOM.Html() // A parsed page can always be written again.
					return markup
				})
			default:
				if value, ok := attributeOf(e.DOM.Get(0), field.attribute); ok {
					s.add(i, func() string { return value })
				}
			}
		})
	case xpathNodes:
		s.collector.OnXML(field.selector, func(e *colly.XMLElement) {
			s.add(i, func() string { return textOf(e.DOM.(*html.Node)) })
		})
	case xpathValue:
		s.collector.OnXML("/", func(e *colly.XMLElement) {
			s.add(i, func() string { return formatValue(field.evaluate(e.DOM.(*html.Node))) })
		})
	}
}

// add counts a match of field i. It works out the value only if that is wanted.
func (s *scraper) add(i int, value func() string) {
	c := &s.cells[i]
	c.matches++
	if s.all || c.matches == 1 {
		c.values = append(c.values, strings.ToValidUTF8(strings.TrimSpace(value()), "\ufffd"))
	}
}

// scrape returns a cell for each field.
func (s *scraper) scrape(page weburl.URL) (cells []cell, err error) {
	defer catchXPathPanic(&err)
	s.page, s.cells, s.failure = page, make([]cell, len(s.fields)), nil
	err = cmp.Or(s.collector.Visit(page.Origin()), s.failure)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // The caller names the URL.
	}
	return s.cells, err
}

// formatValue writes the string, number or boolean that an XPath expression has given.
func formatValue(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
