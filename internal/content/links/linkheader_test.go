package links

import (
	"maps"
	"net/http"
	"testing"

	"github.com/mirror/mirror/internal/catalog"
)

func TestLinkHeaders(t *testing.T) {
	for _, c := range []struct {
		fields     []string
		canonical  string
		alternates map[string]string
	}{
		{[]string{`</a.css>; rel=preload, </True>; REL="Canonical"`, `</later>; rel=canonical`}, "/True", nil},
		{
			[]string{`</de/>; rel=alternate; hreflang="de-AT"; hreflang=de`, `</Fr/>; rel=alternate; hreflang=fr`},
			"", map[string]string{"de-at": "/de/", "de": "/de/", "fr": "/Fr/"},
		},
		{[]string{`</a;rel=canonical;hreflang=de>; rel=next, </b>; rel=canonicalized`}, "", nil},
	} {
		header := catalog.NewHeader(http.Header{"Link": c.fields, "X-Link": {`</other>; rel=canonical; hreflang=it`}})
		if got := CanonicalInHeader(header); got != c.canonical {
			t.Errorf("%q names %q as canonical, want %q", c.fields, got, c.canonical)
		}
		if got := AlternatesInHeader(header); !maps.Equal(got, c.alternates) {
			t.Errorf("%q has the alternates %v, want %v", c.fields, got, c.alternates)
		}
	}
}
