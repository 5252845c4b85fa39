package rewrite_test

import (
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mirror/mirror/pkg/rewrite"
)

func offline(source rewrite.Source, r rewrite.Replacement) string {
	options := rewrite.Options{Offline: true, Replace: func(int) rewrite.Replacement { return r }}
	return string(rewrite.Scan(source).Rewrite(nil, options))
}

func TestReplacementsAreEscapedForTheirPlace(t *testing.T) {
	for markup, want := range map[string]string{
		`<img :src="a + '/b.png'">`:        `<img :src="a + '/b.png'">`,
		`<a href=x>`:                       `<a href=a(1)&#39;%20&amp;b>`,
		`<style>a{b:url(x)}</style>`:       `<style>a{b:url(a\(1\)\'%20&b)}</style>`,
		`<p style="b:url(&quot;x&quot;)">`: `<p style="b:url(&quot;a\(1\)\&#39;%20&amp;b&quot;)">`,
		`<iframe srcdoc="<a href=x>">`:     `<iframe srcdoc="<a href=a(1)&amp;#39;%20&amp;amp;b>">`,
		`<script>'http://h/x.js'</script>`: `<script>'a(1)%27%20&b'</script>`,
	} {
		if got := offline(page(markup), rewrite.Replacement{URL: "a(1)' &b"}); got != want {
			t.Errorf("%s\n got %s\nwant %s", markup, got, want)
		}
	}
}

func TestOfflineDeclaresTheCharset(t *testing.T) {
	late := "<!--" + strings.Repeat("x", 1100) + "--><!doctype html>é"
	for _, c := range []struct{ mediaType, charset, body, want string }{
		{"text/html", "utf-8", "<!doctype html><html><head><title>é", `<!doctype html><html><head><meta charset="utf-8"><title>é`},
		{"text/html", "utf-8", "<!doctype html><meta charset=latin1>", `<!doctype html><meta charset="utf-8"><meta charset=latin1>`},
		{"text/html", "UTF8", "<meta charset=utf-8>é", "<meta charset=utf-8>é"},
		{"text/html", "cp1251", "<p>\xe4", "<meta charset=\"windows-1251\"><p>\xe4"},
		{"text/html", "latin1", "\ufeffé", "\ufeffé"},
		{"text/html", "", "<p>é", "<p>é"},
		{"text/html", "utf-8", late, "\ufeff" + late},
		{"text/html", "utf-16le", "a\x00", "\xff\xfea\x00"},
		{"text/css", "utf-8", `@charset "latin1";a{content:"é"}`, `@charset "utf-8";a{content:"é"}`},
		{"text/css", "utf-8", `a{}`, `a{}`},
		{"image/svg+xml", "latin1", "<?xml version='1.0'?><svg>\xe9", "<?xml version=\"1.0\" encoding=\"windows-1252\"?><svg>\xe9"},
		{"image/svg+xml", "utf-8", "<svg>é", "<svg>é"},
	} {
		got := offline(rewrite.Source{Body: []byte(c.body), MediaType: c.mediaType, Charset: c.charset}, rewrite.Replacement{})
		if got != c.want {
			t.Errorf("%s, %s\n got %q\nwant %q", c.mediaType, c.charset, got, c.want)
		}
	}
}

func TestUTF16StaysUTF16(t *testing.T) {
	encoder := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder()
	body, _ := encoder.String("☃<a href=x>")
	want, _ := encoder.String("☃<a href=y>")
	if got := offline(page(body), rewrite.Replacement{URL: "y"}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOfflineRemovesWhatBlocksFiles(t *testing.T) {
	markup := `<base href=/r/ target=_top><meta http-equiv=Content-Security-Policy content=x><script integrity=i src=a crossorigin></script>`
	disabled := `<base data-mirror-href=/r/ target=_top><meta data-mirror-http-equiv=Content-Security-Policy content=x>`
	if got := offline(page(markup), rewrite.Replacement{Local: true, Charset: "latin1"}); got != disabled+`<script charset="windows-1252"  src=a ></script>` {
		t.Errorf("a local script: %s", got)
	}
	if got := offline(page(markup), rewrite.Replacement{}); got != disabled+`<script integrity=i src=a crossorigin></script>` {
		t.Errorf("a live script: %s", got)
	}
}

func TestOfflineInlinesMasksAndSprites(t *testing.T) {
	mask := offline(page(`<style>a{mask:url(m.svg#x)}</style>`), rewrite.Replacement{URL: "m.svg", Content: []byte("hi"), MediaType: "image/svg+xml"})
	if want := `<style>a{mask:url(data:image/svg+xml;base64,aGk=#x)}</style>`; mask != want {
		t.Errorf("got %s", mask)
	}
	sheet := rewrite.Replacement{URL: "s.svg#none", Content: []byte(`<svg><g id="g"/><symbol id="a"><path fill="url(#g)"/>é</symbol><g id="b"/></svg>`)}
	got := offline(page(`<svg><use href="/s.svg#a"/><use href="/s.svg#none"/></svg>`), sheet)
	prefix := regexp.MustCompile(`mirror-\w+-`).FindString(got)
	want := `<svg><defs><symbol id="@1-a"><path fill="url(#@1-g)"/>&#233;</symbol><g id="@1-g"/></defs><use href="#@1-a"/><use href="s.svg#none"/></svg>`
	if got = strings.ReplaceAll(got, prefix, "@"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestEachUseOfASymbolHasItsOwnPaintAndOnlyItsClasses(t *testing.T) {
	sheet := rewrite.Replacement{Content: []byte(`<svg><style><![CDATA[g{display:none}/* .a{b:c} */.a,.z{fill:url(#p)}@media print{.a{fill:none}}]]></style>` +
		`<g id="p"/><g id="i" class="a"/></svg>`)}
	got := offline(page(`<svg><use href="s.svg#i"/><use href="s.svg#i"/></svg>`), sheet)
	use := `<defs><style>.@a{fill:url(#@p)}</style><g id="@i" class="@a"/><g id="@p"/></defs><use href="#@i"/>`
	want := "<svg>" + strings.ReplaceAll(use, "@", "1-") + strings.ReplaceAll(use, "@", "2-") + "</svg>"
	if got = regexp.MustCompile(`mirror-\w+-`).ReplaceAllString(got, ""); got != want {
		t.Errorf("got %s", got)
	}
}

func TestOnlyLocalLinksInVariablesArePinned(t *testing.T) {
	sheet := rewrite.Source{Body: []byte(`a{--a:url( "/a.png" ) top;b:url(/a.png)}`), MediaType: "text/css"}
	got := regexp.MustCompile(`--mirror-url-\w+`).ReplaceAllString(offline(sheet, rewrite.Replacement{URL: "x", Local: true}), "--p")
	want := `a{--a:var(--p,url( "x" )) top;b:url(x)}` + "\n" + `@property --p{syntax:"<url>";inherits:true;initial-value:url()}:root{--p:url(x)}`
	if got != want {
		t.Errorf("got %s", got)
	}
	if got := offline(sheet, rewrite.Replacement{URL: "x"}); got != `a{--a:url( "x" ) top;b:url(x)}` {
		t.Errorf("a live link: %s", got)
	}
	name := func(css string) string {
		sheet.Body = []byte(css)
		return regexp.MustCompile(`--mirror-url-\w+`).FindString(offline(sheet, rewrite.Replacement{URL: "x", Local: true}))
	}
	if a, b, open := name(`a{--a:url(/a)}`), name(`b{--b:url(/a)}`), name(`a{--a:url(/a)`); a == b || open != "" {
		t.Errorf("two sheets get %q and %q, and an unclosed one %q", a, b, open)
	}
}
