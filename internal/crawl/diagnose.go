package crawl

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/pkg/fetch"
)

// StartError says why a site gave nothing. No run is recorded for it.
type StartError struct {
	Cause, Remedy string
	// HasCopy says that the folder holds an earlier copy, which is as it was.
	HasCopy bool
	Err     error
}

func (e *StartError) Error() string {
	text := e.Cause + ", so nothing was saved."
	if e.HasCopy {
		text = e.Cause + ", so the copy is unchanged."
	}
	if e.Remedy != "" {
		text += " " + e.Remedy
	}
	return text
}

func (e *StartError) Unwrap() error { return e.Err }

// checkProbe ends a crawl that cannot get anywhere. An update goes on where the
// start page has moved or gone, since that is news about the site.
func (c *Crawler) checkProbe(p *probe, hasCopy bool) error {
	if p.reached() || len(c.config.Start) > 1 && !hasCopy {
		return nil
	}
	failure, isNews := c.diagnose(p)
	if isNews && hasCopy {
		return nil
	}
	if _, ours := errors.AsType[*fetch.Error](failure.Err); failure.Err != nil && !ours && !errors.Is(failure.Err, errNotAPage) {
		return failure.Err
	}
	failure.HasCopy = hasCopy
	return failure
}

func (c *Crawler) diagnose(p *probe) (failure *StartError, isNews bool) {
	const ignore = "If the site is yours, add --ignore-robots."
	a := p.last()
	switch {
	case p.barred != nil && p.barred.reason == catalog.Robots:
		forbidden := p.start
		if next, ok := a.location(); ok && len(p.chain) > 0 {
			forbidden = next
		}
		return &StartError{Cause: fmt.Sprintf("robots.txt forbids %s", forbidden), Remedy: ignore}, false
	case a.err != nil:
		return c.diagnoseError(p, a.err), false
	case p.barred != nil:
		return &StartError{Cause: fmt.Sprintf("%s answers %s, which forbids all crawling", a.asked, statusText(a.response.Status)), Remedy: "Try again later. " + ignore}, false
	case a.redirects():
		return c.diagnoseRedirect(a)
	}
	failure = &StartError{Cause: fmt.Sprintf("%s answers %s", a.asked, statusText(a.response.Status))}
	switch status := a.response.Status; {
	case (status == http.StatusUnauthorized || status == http.StatusForbidden) && c.scope.loggedIn:
		failure.Remedy = "Check the login: it was refused, or has expired."
	case status == http.StatusUnauthorized:
		failure.Remedy = "Log in with --user, --cookies or -H."
	case status == http.StatusForbidden:
		failure.Remedy = "The site may need a login (--cookies, --user), or refuse crawlers (--user-agent)."
	case passing(status):
		failure.Remedy = "Try again later."
	default:
		failure.Remedy, isNews = "Check the URL.", true
	}
	return failure, isNews
}

func (c *Crawler) diagnoseRedirect(a *answer) (*StartError, bool) {
	next, ok := a.location()
	switch {
	case !ok:
		return &StartError{Cause: fmt.Sprintf("%s redirects to no valid URL", a.asked)}, true
	case c.scope.loggedIn && asksForLogin(a.asked, next, a.response.Status):
		return &StartError{
			Cause:  fmt.Sprintf("%s redirects to the login page %s%s", a.asked, next.Origin(), next.Path()),
			Remedy: "The login has expired, or was refused: log in again.",
		}, false
	case stays(a.asked, next):
		return &StartError{Cause: fmt.Sprintf("%s redirects without end", a.asked)}, true
	}
	return &StartError{Cause: fmt.Sprintf("%s redirects to another site, %s", a.asked, next), Remedy: "To copy that site, give its URL."}, true
}

func (c *Crawler) sizeRemedy(limit int64) string {
	switch limit {
	case c.config.Limits.Size:
		return "Raise --max-size."
	case c.config.Limits.FileSize:
		return "Raise --max-file-size."
	}
	return ""
}

func (c *Crawler) diagnoseError(p *probe, err error) *StartError {
	failure, ok := errors.AsType[*fetch.Error](err)
	if !ok {
		return &StartError{Cause: fmt.Sprintf("%s is not a page", p.start), Remedy: "Leave out --html-only.", Err: err}
	}
	e := &StartError{Cause: fmt.Sprintf("%s: %v", p.start, failure.Err), Err: err}
	switch failure.Kind {
	case fetch.UnknownHost:
		e.Remedy = "Check the spelling, or give its address with --resolve."
	case fetch.Refused:
		e.Remedy = "Check the port, and that the server runs."
	case fetch.BadCertificate:
		e.Remedy = "If you trust the server, add --ca-cert FILE or --insecure."
	case fetch.BotChallenge:
		e.Remedy = "Pass the check in a browser, then give that browser's --cookies and --user-agent."
	case fetch.Timeout, fetch.HostDown:
		e.Remedy = "Try again later, or with a longer --timeout."
	case fetch.TooLarge:
		e.Remedy = c.sizeRemedy(failure.Limit)
	default:
	}
	// The kinds do not tell who has failed.
	if cause := failure.Err.Error(); strings.HasPrefix(cause, "the proxy") {
		e.Remedy = "Check --proxy, or the proxy variables."
	} else if errors.Is(err, http.ErrSchemeMismatch) && !c.config.Start[0].Guessed {
		e.Remedy = "Write http:// before its name."
	}
	if c.scope.loggedIn && c.config.Start[0].Guessed && p.start.Secure() && failure.Kind != fetch.UnknownHost {
		e.Remedy += " For a site without https, write http:// before its name."
	}
	return e
}
