package rewrite

import (
	"bytes"
	"slices"

	"github.com/mirror/mirror/internal/filetype"
)

// Attributes that mean something only to a site's scripts. All that is found in them is a guess.

// notInURL are the marks of templates, patterns, selectors and JSON.
const notInURL = "{<*\"'"

func endsInAny(name []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.HasSuffix(name, []byte(word)) })
}

// namesURL reports whether an attribute's name promises a URL, as lazy-src and component-url do.
func namesURL(name []byte) bool { return endsInAny(name, "src", "srcset", "href", "url") }

func (s *scanner) dataAttribute(v *view, name []byte) {
	text, first := v.text, len(s.Refs)
	switch {
	case indexFold(text, "url(") >= 0 && !bytes.ContainsAny(text, "{<"):
		s.css(v)
	case bytes.ContainsAny(text, notInURL):
		s.embedded(v, true)
	case endsInAny(name, "srcset"):
		s.srcset(v)
	case endsInAny(name, "name", "title", "alt", "caption") && bytes.IndexByte(text, '/') < 0:
	case endsInAny(name, "href") && isPageURL(text):
		s.add(v, 0, len(text), text, Ref{Kind: PossibleLink}, quotedNot)
	case namesURL(name) && hasAssetExtension(text) && !bytes.ContainsAny(text, listSeparators):
		s.add(v, 0, len(text), text, Ref{Kind: PossibleAsset}, quotedNot)
	default:
		s.fileList(v)
	}
	for i := first; i < len(s.Refs); i++ {
		if ref := &s.Refs[i]; ref.Kind == Asset {
			ref.Kind, ref.Inline = PossibleAsset, false
		}
	}
}

const listSeparators = " \t\r\n,;|[]"

// fileList finds the URLs of files in a list. One path alone may hold the separators.
func (s *scanner) fileList(v *view) {
	text := v.text
	var files [][2]int
	for start := 0; start < len(text); {
		end := len(text)
		if length := bytes.IndexAny(text[start:], listSeparators); length >= 0 {
			end = start + length
		}
		if hasAssetExtension(text[start:end]) {
			files = append(files, [2]int{start, end})
		}
		start = end + 1
	}
	if len(files) == 1 && files[0][0] > 0 && text[0] != '[' {
		if bytes.IndexByte(text[:files[0][0]], '/') < 0 {
			return // a sentence
		}
		files[0][0] = 0
	}
	for _, file := range files {
		if url := text[file[0]:file[1]]; isFileURL(url, true) {
			s.add(v, file[0], file[1], url, Ref{Kind: PossibleAsset}, quotedNot)
		}
	}
}

// isPageURL leaves out URLs with a query, which sort and filter without end.
func isPageURL(text []byte) bool {
	if len(text) < len("/a") || bytes.ContainsAny(text, notInURL+"? \\$") || hasAssetExtension(text) {
		return false
	}
	return text[0] == '/' || isAbsolute(text) || filetype.IsPage(filetype.ByPath(string(text)))
}
