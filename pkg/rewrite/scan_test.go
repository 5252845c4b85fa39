package rewrite_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror/pkg/rewrite"
)

var kindNames = map[rewrite.RefKind]string{
	rewrite.Link: "link", rewrite.Frame: "frame", rewrite.Asset: "asset",
	rewrite.PossibleAsset: "embedded", rewrite.Mention: "mention", rewrite.Live: "live", rewrite.PossibleLink: "destination",
}

func describe(d *rewrite.Document) string {
	var found []string
	for _, ref := range d.Refs {
		text := kindNames[ref.Kind] + " " + ref.URL
		for name, set := range map[string]bool{" nofollow": ref.NoFollow, " action": ref.Action, " inline": ref.Inline} {
			if set {
				text += name
			}
		}
		found = append(found, text)
	}
	return strings.Join(found, "|")
}

func page(markup string) rewrite.Source {
	return rewrite.Source{Body: []byte(markup), MediaType: "text/html"}
}

var pageCases = []struct{ markup, want string }{
	{`<A title="a>b" HREF = /one>1<a href='/two' href='/no'><img/src=/i.png>`, "link /one|link /two|asset /i.png"},
	{`<a href="?a=1&copy=2&amp;b=&lt;&notit;&not &#x41;&#66">`, "link ?a=1&copy=2&b=<&notit;¬ AB"},
	{"<a href=' /gui\nde/st\tart '>", "link /guide/start"},
	{`<a href="mailto:a@b"><a href="#top"><a href=""><a href="JavaScript:x()"><img src="data:,"><img src="">`, ""},
	{`<a href="#top"></a><base href="/root/">`, "link #top"},
	{`<!-- <img src=a> --><!--> <img src=b><textarea><a href=c></textarea><!-- --!><img src=d>`, "asset b|asset d"},
	{`<script>"<img src=a>"</script><script><!--<script></script><img src=b></script><img src=c>`, "asset c"},
	{`<svg><title/><style/><image href=a /><use xlink:href="s.svg#x"/><use href="#y"/></svg><a href=b>`, "asset a|asset s.svg#x inline|link b"},
	{`<svg><style>a{fill:url(p.svg?a&amp;b)}</style></svg><style>b{fill:url(q?a&amp;b)}</style>`, "asset p.svg?a&b|asset q?a&amp;b"},
	{`<svg><foreignObject><textarea><a href=no></textarea></foreignObject><![CDATA[><a href=no>]]></svg>`, ""},
	{`<img srcset="/f(4,3)/a.png 1x,/w_8,h_6/b.png 2x, c.png,d.png,, e">`, "asset /f(4,3)/a.png|asset /w_8,h_6/b.png|asset c.png,d.png|asset e"},
	{`<iframe src=f srcdoc="<img src=&quot;a?x&amp;amp;y&quot;>"><a href=no></iframe>`, "frame f|asset a?x&y"},
	{`<noscript><img src=a></noscript><template><img src=b></template><noframes><a href=c></noframes>`, "asset a|asset b|link c"},
	{`<meta http-equiv=Refresh content="0; URL='/next'"><meta http-equiv=refresh content="5">`, "link /next"},
	{`<link rel="Shortcut Icon" href=a><link rel=alternate href=b><link rel=canonical href=c><link rel=preconnect href=d>`, "asset a|mention b|live c"},
	{`<meta property=og:image content=/a.png><form action=b></form><form method=POST action=c>`, "live /a.png|mention b|live c"},
	{`<a rel="noopener nofollow" href=a></a><a data-method=delete href=b></a><a data-method=get href=c>`, "link a nofollow|link b action|link c"},
	{`<img data-src=a.png data-bg=dark data-lazy="{{x}}.png"><p data-bg="url('b.png')" data-zoom=/c.jpg data-url=/page>`, "asset a.png|asset b.png|embedded /c.jpg"},
	{`<p data-a=img/1.jpg data-b=src/a.js data-c='{"u":"\/2.pdf","t":"a/b","v":"img/3.png"}'>`, "embedded img/1.jpg|embedded /2.pdf|embedded img/3.png"},
	{`<p data-a="/My Photo (1).png" data-b=/w_8,h_6/b.png data-c=c.png data-d=m/d.mp4 data-href=css/e.css lazy-src=/f.png>`,
		"embedded /My Photo (1).png|embedded /w_8,h_6/b.png|embedded c.png|embedded m/d.mp4|embedded css/e.css|embedded /f.png"},
	{`<p data-a="/a.mp4,/b.webm" data-b="[/c.png, small]" data-x-srcset="/d 1x, e 2x" data-c="top:0;mask:url(/f)">`,
		"embedded /a.mp4|embedded /b.webm|embedded /c.png|embedded /d|embedded e|embedded /f"},
	{`<p data-a="/a.jpg?fit=3,2&s[w]=1" data-b="/b.jpg?w=1,/c.jpg" data-c="wget /d.jpg" data-d="/e.jpg is the logo" data-include=/f.html>`,
		"embedded /a.jpg?fit=3,2&s[w]=1|embedded /b.jpg?w=1|embedded /c.jpg|embedded /f.html"},
	{`<p data-href=/ban data-method=post><p hx-get=/cancel hx-confirm=Sure? @click="location.href='/a'" x-init="f('/b.json', {method: m})">`, ""},
	{`<p x-data="{a: '/a.png'}" @click="b('../b.json', 'src/c.js')" props='["assets/d.js"]' title="'/e.png'"><turbo-frame src=f><p data-markdown=g.md>`,
		"embedded /a.png|embedded ../b.json|embedded assets/d.js|destination f|embedded g.md"},
	{`<link rel=search href=find.html><link rel=search href=open.xml>`, "destination find.html|mention open.xml"},
	{`<p data-filename=a.png data-a="Open the file b.png" data-b=1.5 data-c=node.js ng-src={{c}}.png :src=d.png>`, ""},
	{`<option value=/a><option value=b.html><option value=1/2><option value=/><option value=/c?sort=d><input value=/e><tr data-href=/f/ hx-get=/g?h>`,
		"destination /a|destination b.html|destination /f/|destination /g?h"},
	{`<script type=application/json>"<a href=\"/a\"><img src=\"/b.png\">"</script>`, "destination /a|embedded /b.png"},
	{`<p style="--a:url(/a.png);--b:url(../b.png);--c:url(c.svg)">`, "asset /a.png|embedded ../b.png|asset c.svg inline"},
	{`<script type=text/template><img src="/1.png"><img src="/{{a}}.png"></script><script>a = b + "/2.png"</script>`, "embedded /1.png"},
	{`<p data-x="[&quot;http:\/\/h\/1.png&quot;,&quot;http:\/\/h\/page&quot;]">`, "embedded http://h/1.png"},
	{`<script>a='https://h/a.js?v=1';b="https://h/"+x+".js";c="https://files.zip"</script>`, "embedded https://h/a.js?v=1"},
	{`<script type="application/ld+json">{"logo":"https://h/a.png"}</script>`, ""},
	{`<video poster=p src=v><track src=t></video><object data=o><param name=movie value=m></object><p data=no>`, "asset p|asset v|asset t inline|asset o|asset m"},
	{"<meta charset=latin1><a href='caf\xe9?q=caf\xe9&#x2603;#\xe9'>", "link café?q=caf%E9%26%239731%3B#é"},
	{`<meta http-equiv=Content-Type content="text/html; charset=unicode"><a href=café>`, "link café"},
	{"<meta charset=x-user-defined><a href='caf\xe9'>", "link café"},
	{"<?xml version='1.0' encoding='iso-8859-2'?><a href='\xb3'>", "link ł"},
	{"<?xml version='1.0' encoding='iso-8859-2'?><meta charset=latin1><a href='\xb3'>", "link ³"},
	{"<a href='caf\xe9'>", "link café"},
	{"<meta charset=shift_jis><style>a{content:'\x95\x5c';background:url(\x95\x5c.png)}</style>", "asset 表.png"},
}

func TestScanFindsURLsInPages(t *testing.T) {
	for _, c := range pageCases {
		if got := describe(rewrite.Scan(page(c.markup))); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.markup, got, c.want)
		}
	}
}

var sheetCases = []struct{ sheet, want string }{
	{`a{b:url(a);c:URL( 'b' );d:url("c");e:url( d )}`, "asset a|asset b|asset c|asset d"},
	{`@import"a";@import url(b) screen;@IMPORT /**/ 'c';p{content:"no"}`, "asset a|asset b|asset c"},
	{`/* url(no) */a{content:"url(no)";b:myurl(no);c:url(data:,x);d:url(#no);e:url(n o)}`, ""},
	{`a{b:url("m\fc sli");c:url(two\ words);d:\75rl(x\)y)}`, "asset müsli|asset two words|asset x)y"},
	{`a{b:image-set("a" 1x type("image/png"),url(b) 2x);content:"no"}`, "asset a|asset b"},
	{`@namespace svg url(http://www.w3.org/2000/svg);a{-webkit-mask-image:url(m);background:url(b)}`, "asset m inline|asset b"},
	{"a{content:\"broken\n;b:url(a)}", "asset a"},
	{"@charset \"iso-8859-1\";a{b:url(\xe9)}", "asset é"},
}

func TestScanFindsURLsInStyleSheets(t *testing.T) {
	for _, c := range sheetCases {
		if got := describe(rewrite.Scan(rewrite.Source{Body: []byte(c.sheet), MediaType: "text/css"})); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.sheet, got, c.want)
		}
	}
}

func TestScanReadsOtherTypes(t *testing.T) {
	for _, c := range []struct{ mediaType, body, want string }{
		{"application/xhtml+xml", `<html><script/><img src="a"/><script>//<![CDATA[` + "\n" + `"<img src='no'>"]]></script></html>`, "asset a"},
		{"image/svg+xml", `<?xml version="1.0"?><?xml-stylesheet href="s.css"?><svg><style><![CDATA[a{b:url(x?a&b)}]]></style></svg>`, "asset s.css|asset x?a&b"},
		{"application/manifest+json", `{"name":"src","icons":[{"src":"\/a.png","type":"image/png"}]}`, "asset /a.png"},
		{"image/png", `<a href=a>`, ""},
	} {
		if got := describe(rewrite.Scan(rewrite.Source{Body: []byte(c.body), MediaType: c.mediaType})); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.body, got, c.want)
		}
	}
}

func TestTitleAndLinkText(t *testing.T) {
	d := rewrite.Scan(page(`<svg><title>icon</title></svg><title> Tom &amp;
		Jerry </title><a href=a>The <b>first</b><br>one</a>after<a href=b><img alt="A logo"></a>
		<a href=c aria-label=Menu><svg><style>x</style></svg></a><a href=d>open<a href=e>` + strings.Repeat("é", 300)))
	got := []string{d.Title}
	for i := range d.Refs {
		got = append(got, d.LinkText(i))
	}
	want := []string{"Tom & Jerry", "The first one", "A logo", "Menu", "open", strings.Repeat("é", 200) + "…"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyJavaScriptTypesRun(t *testing.T) {
	for scriptType, want := range map[string]int{
		"": 1, " Text/JavaScript ": 1, "text/javascript1.2": 1, "text/jscript": 1, "application/x-ecmascript": 1, "module": 1,
		" ": 0, "javascript": 0, "text/javascript; charset=utf-8": 0, "text/plain": 0, "text/typescript": 0,
		"1f-text/javascript": 1, "rocketlazyloadscript": 1,
	} {
		if got := len(rewrite.Scan(page(`<script type="` + scriptType + `">a()</script>`)).Scripts); got != want {
			t.Errorf("type=%q gives %d scripts", scriptType, got)
		}
	}
}

func TestRefreshURL(t *testing.T) {
	for value, want := range map[string]string{"0;url=/a": "/a", "3, URL = '/b' x": "/b", "1 /c": "/c", "url=/d": "", "5": ""} {
		if got := rewrite.RefreshURL(value); got != want {
			t.Errorf("RefreshURL(%q) = %q, want %q", value, got, want)
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	d := rewrite.Scan(page("<a href=a>" + strings.Repeat("<noscript>", 100_000) + "<a href=deep>"))
	if got := describe(d); got != "link a" {
		t.Errorf("found %s", got)
	}
}

func BenchmarkScan(b *testing.B) {
	var markup strings.Builder
	for i := range 500 {
		fmt.Fprintf(&markup, `<p class="text">%s<a class="reference" href="page-%d.html#part"><code><span class="pre">name</span></code></a></p>`,
			strings.Repeat("some words ", 20), i)
	}
	source := page(markup.String())
	b.SetBytes(int64(len(source.Body)))
	for b.Loop() {
		rewrite.Scan(source)
	}
}
