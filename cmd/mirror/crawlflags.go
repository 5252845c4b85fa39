package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror/pkg/mirror"
)

// crawlFlag is a flag that sets an option.
type crawlFlag struct {
	group, name, short string
	// value names the flag's value in the help, and bare is what the flag means without one.
	value, bare string
	help        string
	set         func(text string) error
}

func crawlFlags(o *mirror.Options) []crawlFlag {
	s, c, l, m, a := &o.Scope, &o.Content, &o.Load, &o.Limits, &o.Access
	return []crawlFlag{
		{"Scope", "depth", "", "N", "", "follow at most N links from a start page, which is 0 (default: inf)", setOptional(&s.Depth)},
		{"Scope", "include", "", "P", "", "keep to the pages that match: a glob such as '/docs/*', or re:REGEXP", setList(&s.Include)},
		{"Scope", "exclude", "", "P", "", "leave out the pages and assets that match", setList(&s.Exclude)},
		{"Scope", "scope", "", "folder|host|domain", "", "where pages may lie (default: folder, below the start URL)", setText(&s.Reach)},
		{"Scope", "host-alias", "", "H", "", "take links to the host H for links to the first start host", setList(&s.HostAliases)},
		{"Scope", "no-sitemaps", "", "", "true", "do not read the site's sitemaps", setSwitch(&s.NoSitemaps)},
		{"Scope", "follow-nofollow", "", "", "true", "follow rel=nofollow links that have a query", setSwitch(&s.FollowNoFollow)},
		{"Scope", "follow-traps", "", "", "true", "go on where endless pages bring nothing new", setSwitch(&s.FollowTraps)},

		{"Content", "html-only", "", "", "true", "save pages alone", setSwitch(&c.HTMLOnly)},
		{"Content", "skip-query", "", "", "true", "follow no link to a page that has a query", setSwitch(&c.SkipQuery)},
		{"Content", "drop-param", "", "NAME", "", "take this query parameter out of all URLs", setList(&c.DropParams)},
		{"Content", "keep-param", "", "NAME", "", "keep a parameter that looks like a session or a tracker", setList(&c.KeepParams)},
		{"Content", "asset-hosts", "", "any|none|HOST,...", "", "the other hosts that assets may come from (default: any)", setAssetHosts(&c.AssetHosts)},
		{"Content", "scripts", "", "run|keep|strip", "", "make scripts run from disk (the default), leave them as they are, or remove them", setText(&o.Scripts)},

		{"Browser", "render", "", "", "true", "show each page in Chromium, and save what its scripts load", setSwitch(&c.Render)},
		{"Browser", "render-wait", "", "D", "", "the longest wait for a page to become quiet (default: 30s)", setDuration(&o.Browser.Wait)},
		{"Browser", "render-methods", "", "M,...", "", "let pages send more than GET and HEAD, such as POST", setList(&o.Browser.Methods)},
		{"Browser", "chromium", "", "PATH", "", "the browser to start (default: the first one found)", setText(&o.Browser.Path)},

		{"Load", "concurrency", "", "N", "", "at most N requests to a host (default: auto, from 4 up to 16)", setConcurrency(&l.Concurrency)},
		{"Load", "rate", "", "N", "", "at most N requests a second to a host", setRate(&l.Rate)},
		{"Load", "limit-rate", "", "BYTES", "", "at most this many bytes a second, such as 500k", setSize(&l.LimitRate)},
		{"Load", "retries", "", "N", "", "try a failing URL N more times (default: 4)", setRetries(&l.Retries)},
		{"Load", "timeout", "", "D", "", "the longest time without progress (default: 30s)", setDuration(&l.Timeout)},
		{"Load", "ignore-robots", "", "assets", "all", "do not obey robots.txt: at all, or for assets", setRobots(&o.Robots)},

		{"Limits", "max-pages", "", "N", "", "stop after N pages and their assets", setCount(&m.Pages, 0)},
		{"Limits", "max-size", "", "BYTES", "", "stop after this much, such as 2G", setSize(&m.Size)},
		{"Limits", "max-file-size", "", "BYTES", "", "skip larger files", setSize(&m.FileSize)},
		{"Limits", "max-time", "", "D", "", "stop after this long, such as 10m", setDuration(&m.Time)},

		{"Access", "header", "H", "'Name: value'", "", "send this header to the site's own hosts", setHeader(&a.Header)},
		{"Access", "user", "u", "NAME[:PASSWORD]", "", "log in by HTTP Basic; asks for a missing password", func(text string) error {
			a.User, a.Password, _ = strings.Cut(text, ":")
			return nil
		}},
		{"Access", "cookies", "", "FILE", "", "send the cookies of a cookies.txt", setText(&a.CookieFile)},
		{"Access", "netrc", "", "", "true", "take the login from ~/.netrc", setSwitch(&a.Netrc)},
		{"Access", "user-agent", "", "S", "", "send this User-Agent", setText(&a.UserAgent)},
		{"Access", "proxy", "", "URL", "", "go through an http, https or socks5 proxy", setText(&a.Proxy)},
		{"Access", "insecure", "", "", "true", "accept any certificate", setSwitch(&a.Insecure)},
		{"Access", "ca-cert", "", "FILE", "", "also trust the authorities in this PEM file", setText(&a.CACert)},
		{"Access", "resolve", "", "HOST:PORT:ADDRESS", "", "reach a host at this address", setList(&a.Resolve)},

		{"Again", "retry-failed", "", "", "true", "fetch just the gaps of the last run", setSwitch(&o.RetryFailed)},
		{"Again", "prune", "", "", "true", "remove the files of URLs that are no longer saved", setSwitch(&o.Prune)},
		{"Again", "force", "", "", "true", "accept a run in which most pages have vanished, or one without the last run's credentials", setSwitch(&o.Force)},
	}
}

// givenFlag is kept as it was typed, since update first has to learn the options that it changes.
type givenFlag struct{ name, value string }

type recorder struct {
	flag  crawlFlag
	given *[]givenFlag
}

func (r recorder) String() string { return "" }
func (r recorder) Type() string   { return r.flag.value }

func (r recorder) Set(value string) error {
	*r.given = append(*r.given, givenFlag{r.flag.name, value})
	return nil
}

func (c *crawlCommand) addFlag(cmd *cobra.Command, f crawlFlag) {
	added := cmd.Flags().VarPF(recorder{f, &c.given}, f.name, f.short, f.help)
	added.NoOptDefVal, added.Annotations = f.bare, map[string][]string{groupKey: {f.group}}
	if words, _, _ := strings.Cut(f.value, "|HOST"); strings.Contains(words, "|") {
		completeWords(cmd, f.name, strings.Split(words, "|"))
	}
}

func (c *crawlCommand) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	for _, f := range crawlFlags(&mirror.Options{}) {
		c.addFlag(cmd, f)
		if f.name == "host-alias" {
			flags.StringVar(&c.urlsFile, "urls", "", "also start from the URLs in `FILE`: a list, a sitemap, a log or an export")
		}
	}
	flags.BoolVarP(&c.quiet, "quiet", "q", false, "say nothing unless something is missing")
	flags.Lookup("quiet").Annotations = map[string][]string{groupKey: {"Output"}}
	flags.BoolVarP(&c.verbose, "verbose", "v", false, "name each URL and its fate")
	flags.BoolVar(&c.json, "json", false, "print the summary as JSON")
}

func (c *crawlCommand) applyFlags(options *mirror.Options) error {
	for _, flag := range crawlFlags(options) {
		for _, given := range c.given {
			if given.name != flag.name {
				continue
			}
			if err := flag.set(given.value); err != nil {
				return fmt.Errorf("--%s %w", flag.name, err)
			}
		}
	}
	return nil
}
