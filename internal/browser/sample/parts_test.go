package sample

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/testkit/testsite"
)

// choose opens pages four at a time until the chooser wants no more, and counts those that paid and those that did not.
func choose(c *chooser, pays func(catalog.URLID) bool) (paid, dry int) {
	for {
		var open []catalog.URLID
		for len(open) < 4 {
			id := c.next(true)
			if id == 0 {
				break
			}
			open = append(open, id)
		}
		if len(open) == 0 {
			return paid, dry
		}
		for _, id := range open {
			c.learn(id, pays(id))
			if pays(id) {
				paid++
			} else {
				dry++
			}
		}
	}
}

func TestTheSampleWidensOnlyWhereItPays(t *testing.T) {
	const pages = 1000
	for name, c := range map[string]struct {
		// One page in so many pays.
		every    int
		isMarked bool
		mostDry  int
	}{
		"no page pays":             {2 * pages, false, 16},
		"each page pays":           {1, false, 0},
		"marked pages pay":         {20, true, 40},
		"a single marked one pays": {777, true, 30},
	} {
		for seed := range uint64(20) {
			random, chooser := rand.New(rand.NewPCG(seed, 1)), newChooser()
			pays := func(id catalog.URLID) bool { return int(id)%c.every == 0 }
			for id := catalog.URLID(1); id <= pages; id++ {
				keys := []key{{groupKind, 1}, {scriptKind, 1}}
				for range 3 {
					keys = append(keys, key{mentionKind, uint64(random.ExpFloat64() * 8)})
				}
				if c.isMarked && pays(id) {
					keys = append(keys, key{widgetKind, 1})
				}
				chooser.offer(id, sorted(keys), 1000)
			}
			if paid, dry := choose(chooser, pays); paid != pages/c.every || dry > c.mostDry {
				t.Errorf("%s, seed %d: %d pages paid, and %d did not", name, seed, paid, dry)
			}
		}
	}
}

func TestAScriptForEachPageDoesNotOpenThemAll(t *testing.T) {
	c := newChooser()
	for id := range uint64(500) {
		c.offer(catalog.URLID(id+1), []key{{groupKind, id}, {scriptKind, id}}, 1000)
	}
	_, dry := choose(c, func(catalog.URLID) bool { return false })
	testsite.Equal(t, "opened pages", dry, maxDryTries)
}

func TestOnlyNewRequestsCount(t *testing.T) {
	n := novelty{}
	for _, c := range []struct {
		request string
		isNew   bool
	}{
		{"http://a/count?_=1700000000123&r=0.123456789", true},
		{"http://a/count?_=1700000999999&r=0.987654321", false},
		{"http://a/items?page=1", true},
		{"http://a/items?page=2", true},
		{"http://a/photo/1700000000.jpg", true},
		{"http://a/photo/1700000001.jpg", true},
		{`http://a/graphql {"id": 1, "at": "2026-01-02T03:04:05"}`, true},
		{`http://a/graphql {"id": 1, "at": "2026-01-02T03:04:09"}`, false},
	} {
		testsite.Equal(t, c.request, len(n.newRequests([]string{c.request})) == 1, c.isNew)
	}
}

func TestFollowsQuery(t *testing.T) {
	for _, c := range []struct {
		query, request string
		follows        bool
	}{
		{"id=7", "http://a/items/7.json", true},
		{"lang=de&id=7", "http://a/items?number=7", true},
		{"name=two+words", "http://a/items/two%20words.json", true},
		{"file=./docs/a.pdf", "http://a/docs/a.pdf", true},
		{"intro", "http://a/intro.md", true},
		{"id=7", `http://a/graphql {"id": 7}`, true},
		{"id=7", "http://a/items/all.json", false},
		{"id=7", "http://a7:7000/items/all.json", false},
		{"id=", "http://a/items/all.json", false},
		{"folder=../", "http://a/items/all.json", false},
	} {
		testsite.Equal(t, c.query+" in "+c.request, followsQuery([]string{c.request}, c.query), c.follows)
	}
}

// The page ?id=1 seems to follow its query when it loads /v1/config.json, as all its variants do.
func TestAVariantThatPaysByChanceCostsTwoMorePages(t *testing.T) {
	c := newChooser()
	for id := range catalog.URLID(500) {
		c.offer(id+1, []key{{variantKind, 1}}, 1000)
	}
	c.learn(c.next(true), true)
	_, dry := choose(c, func(catalog.URLID) bool { return false })
	testsite.Equal(t, "further pages", dry, 2)
}

const examplePage = `<!-- <old-box> --><body onload="go()" class='a  b'><my-map id=m data-zoom data-v-7ba5bd90 aria-label="x > y">
	<video/>\ce{H2O} C:\new<style><p class=no></style><script type="application/json">{"<b class=no>": 1}</script>
	<SCRIPT>if (a <b) run()</SCRIPT><a href="javascript:more()">`

func TestReadMarkup(t *testing.T) {
	m := readMarkup([]byte(examplePage))
	list := func(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), " ") }
	testsite.Equal(t, "names", list(m.names), "#m .a .b ce video")
	testsite.Equal(t, "widgets", list(m.widgets), "data-zoom my-map")
	testsite.Equal(t, "scripts", string(slices.Concat(m.scripts...)), "go()if (a <b) run()javascript:more()")
}

func FuzzReadMarkup(f *testing.F) {
	f.Add(examplePage)
	f.Fuzz(func(t *testing.T, page string) {
		m, size := readMarkup([]byte(page)), 0
		for _, script := range m.scripts {
			size += len(script)
		}
		for name := range m.widgets {
			if !strings.Contains(page, name) {
				t.Errorf("the page has no %q", name)
			}
		}
		if size > len(page) {
			t.Error("the scripts are longer than the page")
		}
	})
}

func TestVocabulary(t *testing.T) {
	v := vocabulary{}
	for _, text := range []string{"div.gallery > #map", "function", "lazy-image", ".highlight-", "video"} {
		v.add([]byte(text))
	}
	for name, want := range map[string]bool{
		".gallery": true, "#map": true, ".lazy-image": true, ".highlight-go": true, ".language-go": true, "video": true,
		"#gallery": false, ".map": false, ".function": false, "#highlight-go": false, "audio": false,
	} {
		testsite.Equal(t, name, v.mentions(name), want)
	}
}
