package links

import (
	"iter"
	"regexp"
	"strings"
	"sync"

	"github.com/mirror/mirror/internal/catalog"
)

var (
	headerLink     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<([^<>]*)>([^<]*)`) })
	canonicalParam = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`;\s*rel\s*=\s*"?canonical\b`) })
	hreflangParam  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`;\s*hreflang\s*=\s*"?([\w-]+)`) })
)

// CanonicalInHeader returns the canonical link of a Link header as it is written, or "".
func CanonicalInHeader(header catalog.Header) string {
	for target, params := range headerLinks(header) {
		if canonicalParam().MatchString(params) {
			return target
		}
	}
	return ""
}

// AlternatesInHeader maps each hreflang of the Link headers, in lower case, to its link as it is written.
func AlternatesInHeader(header catalog.Header) map[string]string {
	alternates := map[string]string{}
	for target, params := range headerLinks(header) {
		for _, match := range hreflangParam().FindAllStringSubmatch(params, -1) {
			alternates[match[1]] = target
		}
	}
	return alternates
}

// headerLinks yields the target of each link in the Link headers, and its parameters in lower case.
func headerLinks(header catalog.Header) iter.Seq2[string, string] {
	return func(yield func(target, params string) bool) {
		for name, value := range header.Fields() {
			if !strings.EqualFold(name, "Link") {
				continue
			}
			for _, link := range headerLink().FindAllStringSubmatch(value, -1) {
				if !yield(link[1], strings.ToLower(link[2])) {
					return
				}
			}
		}
	}
}
