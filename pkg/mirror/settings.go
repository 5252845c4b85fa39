package mirror

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/output/option"
	"github.com/mirror/mirror/pkg/fetch"
)

// settings is what a run stores of its Options. Someone will publish the folder
// by accident, so nothing secret is among it.
type settings struct {
	choice
	Limits      Limits        `json:"limits"`
	Concurrency int           `json:"concurrency,omitempty"`
	Rate        float64       `json:"rate,omitempty"`
	LimitRate   int64         `json:"limit_rate,omitempty"`
	Retries     int           `json:"retries,omitempty"`
	Timeout     time.Duration `json:"timeout,omitempty"`
	UserAgent   string        `json:"user_agent,omitempty"`
	Proxy       string        `json:"proxy,omitempty"`
	Insecure    bool          `json:"insecure,omitempty"`
	CACert      string        `json:"ca_cert,omitempty"`
	Resolve     []string      `json:"resolve,omitempty"`
	Browser     Browser       `json:"browser,omitzero"`
	// GuessedScheme says that the first URL was typed without one.
	GuessedScheme bool `json:"guessed_scheme,omitempty"`
	// Credentials names the flags that held some.
	Credentials []string `json:"credentials,omitempty"`
}

// choice is the part that decides which URLs belong in the copy.
type choice struct {
	URLs    []string `json:"urls"`
	Scope   Scope    `json:"scope"`
	Content Content  `json:"content"`
	Robots  Robots   `json:"robots,omitempty"`
	Archive Archive  `json:"archive,omitzero"`
}

// normal gives equal choices one form.
func (c choice) normal() string {
	if c.Scope.Reach == WithinFolder {
		c.Scope.Reach = ""
	}
	text, _ := json.Marshal(c) // it holds only strings, numbers and booleans
	return string(text)
}

func (o *order) settings() *settings {
	a, l := o.Access, o.Load
	s := &settings{
		choice: choice{Scope: o.Scope, Content: o.Content, Robots: o.Robots, Archive: o.Archive}, Limits: o.Limits,
		Concurrency: l.Concurrency, Rate: l.Rate, LimitRate: l.LimitRate, Retries: l.Retries, Timeout: l.Timeout,
		UserAgent: a.UserAgent, Insecure: a.Insecure, Resolve: a.Resolve, Browser: o.Browser,
		GuessedScheme: o.start[0].Guessed,
	}
	for _, start := range o.start {
		s.URLs = append(s.URLs, string(start.URL))
	}
	if a.CACert != "" {
		s.CACert, _ = filepath.Abs(a.CACert) // empty if there is no working folder
	}
	s.Credentials = o.loginFlags()
	if strings.Contains(a.Proxy, "@") {
		s.Credentials = append(s.Credentials, proxyFlag)
	} else {
		s.Proxy = a.Proxy
	}
	return s
}

// loginFlags names the flags that hold something that may log requests in.
func (o *order) loginFlags() (flags []string) {
	a := o.Access
	for _, login := range []struct {
		flag  string
		given bool
	}{{"--user", a.User != ""}, {"--cookies", a.CookieFile != ""}, {"--netrc", a.Netrc}, {"-H", len(a.Header) > 0}} {
		if login.given {
			flags = append(flags, login.flag)
		}
	}
	return flags
}

const proxyFlag = catalog.ProxyCredential

// credentialOptions gives the option for each of the words under which a run stores its kinds of credentials.
var credentialOptions = map[string]option.Option{
	"--user": option.User, "--cookies": option.Cookies, "--netrc": option.Netrc, "-H": option.Header,
	proxyFlag: option.Proxy,
}

// credentialsMissingIn lets one way to log in to the site stand for another, but
// not for the login to a proxy, nor that for them.
func (s *settings) credentialsMissingIn(now *settings) []string {
	hasProxy := now.Proxy != "" || slices.Contains(now.Credentials, proxyFlag)
	hasLogin := slices.ContainsFunc(now.Credentials, func(flag string) bool { return flag != proxyFlag })
	return slices.DeleteFunc(slices.Clone(s.Credentials), func(flag string) bool {
		if flag == proxyFlag {
			return hasProxy
		}
		return hasLogin
	})
}

// lastSettings returns nil for a copy without a run.
func lastSettings(c *catalog.Catalog) (*settings, error) {
	runs, err := c.Runs()
	run, found := catalog.AcceptedBefore(runs, math.MaxInt)
	if !found || err != nil {
		return nil, err
	}
	s := &settings{}
	if err := json.Unmarshal(run.Settings, s); err != nil {
		return nil, fmt.Errorf("%s is damaged: the settings of run %d: %w", c.Dir, run.ID, err)
	}
	return s, nil
}

// RememberedOptions returns the Options of the last run of the copy in dir, for [Get]
// to refresh it with. They lack the credentials, which are never stored.
func RememberedOptions(dir string) (Options, error) {
	view, err := catalog.OpenView(dir, 0)
	if err != nil {
		return Options{}, err
	}
	defer view.Close()
	s, err := lastSettings(view.Catalog)
	if err != nil {
		return Options{}, err
	}
	if s.GuessedScheme && len(s.URLs) > 0 && strings.HasPrefix(view.Run.Site.Home(), "http:") {
		s.URLs[0] = strings.TrimPrefix(s.URLs[0], "https://") // the guess was wrong
	}
	return Options{
		URLs: s.URLs, Dir: dir, Scope: s.Scope, Content: s.Content, Robots: s.Robots,
		Scripts: Scripts(view.Run.Scripts), Limits: s.Limits,
		Browser: s.Browser, Archive: s.Archive,
		Load: fetch.Load{Concurrency: s.Concurrency, Rate: s.Rate, LimitRate: s.LimitRate, Retries: s.Retries,
			Timeout: s.Timeout},
		Access: fetch.Access{UserAgent: s.UserAgent, Proxy: s.Proxy, Insecure: s.Insecure, CACert: s.CACert,
			Resolve: s.Resolve},
	}, nil
}
