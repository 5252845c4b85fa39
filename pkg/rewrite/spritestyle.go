package rewrite

import (
	"regexp"
	"strings"
)

// Drawing programs colour a sprite's shapes by class, in one <style> for the whole
// file. Those rules go along with a symbol. Others would restyle the page.

type classRule struct{ class, declarations string }

// These keep a symbol small, whatever its sprite holds.
const (
	maxClassRules  = 4096
	maxSymbolStyle = 16 << 10
)

var (
	cssNoise       = regexp.MustCompile(`(?s)/\*.*?(?:\*/|$)|<!\[CDATA\[|]]>|@[^{};]*(?:;|\{(?:[^{}]|\{[^{}]*})*}?)?`)
	cssRule        = regexp.MustCompile(`([^{}]+)\{([^{}<]*)}`)
	loneClass      = regexp.MustCompile(`^\s*\.([\w-]+)\s*$`)
	classAttribute = regexp.MustCompile(`(\sclass\s*=\s*["'])([^"']*)`)
)

func appendClassRules(rules []classRule, css string) []classRule {
	for _, rule := range cssRule.FindAllStringSubmatch(cssNoise.ReplaceAllString(css, ""), -1) {
		for selector := range strings.SplitSeq(rule[1], ",") {
			if class := loneClass.FindStringSubmatch(selector); class != nil && len(rules) < maxClassRules {
				rules = append(rules, classRule{class[1], rule[2]})
			}
		}
	}
	return rules
}

// withStyle puts the rules for an element's classes before it, under names that the page does not use.
func (s *spriteSheet) withStyle(element string) string {
	if len(s.rules) == 0 || strings.Contains(element, "<style") {
		return element
	}
	used := map[string]bool{}
	element = classAttribute.ReplaceAllStringFunc(element, func(attribute string) string {
		parts := classAttribute.FindStringSubmatch(attribute)
		classes := strings.Fields(parts[2])
		for i, class := range classes {
			used[class], classes[i] = true, s.prefix+class
		}
		return parts[1] + strings.Join(classes, " ")
	})
	var css strings.Builder
	for _, rule := range s.rules {
		if used[rule.class] && css.Len()+len(rule.declarations) < maxSymbolStyle {
			css.WriteString("." + s.prefix + rule.class + "{" + rule.declarations + "}")
		}
	}
	if css.Len() == 0 {
		return element
	}
	return "<style>" + css.String() + "</style>" + element
}
