package crawl

import (
	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/weburl"
)

// later holds the work that waits until the queues have run dry, and what it needs.
type later struct {
	probed      map[weburl.URL]*answer
	firstPage   weburl.URL // where the first start URL leads
	startFailed bool

	spread []spreading
	// nearer waits, where no limit depends on depths: passing each on at once
	// would walk a chain of pages again for each link into it.
	nearer    []spreading
	redirects map[catalog.URLID]catalog.URLID
	widened   bool // a start URL's redirect has added to the scope
	sitemaps  []catalog.URLID
	// gaps are those of earlier sittings. They come last, lest they stop this one as well.
	gaps        []catalog.URLID
	carriedDone bool
}

// nextPhase queues more work, and reports false when the sitting is over.
func (c *Crawler) nextPhase() (bool, error) {
	var err error
	switch l := &c.later; {
	case len(l.spread) > 0:
		err = c.spreadAll()
	case len(l.nearer) > 0 && len(l.sitemaps) == 0:
		l.spread, l.nearer = l.nearer, nil
	case l.widened:
		err = c.reconsiderScope()
	case len(l.sitemaps) > 0:
		err = c.admitListed()
	case len(l.gaps) > 0:
		err = c.retryGaps()
	default:
		return c.lastPhases()
	}
	return err == nil, err
}

// lastPhases begins with the browser, so that a limit on pages leaves none without what its scripts load.
func (c *Crawler) lastPhases() (bool, error) {
	more, err := c.queueUnrendered()
	switch {
	case more || err != nil:
	case c.progress.Done < c.progress.Known:
		if c.outcome.Stop == "" {
			c.outcome.Stop = AtPageLimit
		}
		return false, nil
	case !c.later.carriedDone:
		err = c.revisitCarried()
	default:
		return false, nil
	}
	return err == nil, err
}

// requeue admits a URL again by the way that its visit records.
func (c *Crawler) requeue(id catalog.URLID, status status) error {
	visit, err := c.view.Visit(id)
	if err != nil {
		return err
	}
	m := c.mark(id)
	m.status, m.roles = status, 0
	_, err = c.admit(id, "", &way{roles: visit.Roles, depth: visit.Depth, hops: visit.Hops, referrer: visit.Referrer, text: visit.Text, unchanged: true})
	return err
}

func (c *Crawler) reconsiderScope() error {
	c.later.widened = false
	var outside []catalog.URLID
	for brief, err := range c.view.Briefs() {
		if err != nil {
			return err
		}
		if brief.Reason == catalog.OutOfScope && !brief.Carried {
			outside = append(outside, brief.URL)
		}
	}
	for _, id := range outside {
		if err := c.requeue(id, carried); err != nil {
			return err
		}
	}
	return nil
}

func (c *Crawler) retryGaps() error {
	for _, id := range c.later.gaps {
		if m := c.mark(id); !m.has(fetchedNow) && m.status != queued {
			m.set(wasTrap, false)
			if err := c.requeue(id, carried); err != nil {
				return err
			}
		}
	}
	c.later.gaps = nil
	return nil
}

// revisitCarried asks for what earlier runs saved and nothing links to any more.
func (c *Crawler) revisitCarried() error {
	c.later.carriedDone = true
	for i := range c.marks {
		id := catalog.URLID(i)
		if m := c.mark(id); m.status != carried || m.flags&(hasKept|leadsOn) == 0 {
			continue
		}
		visit, err := c.view.Visit(id)
		if err != nil {
			return err
		}
		w := way{roles: visit.Roles &^ catalog.AsStart, depth: visit.Depth, hops: visit.Hops, referrer: visit.Referrer}
		if w.roles.Has(catalog.AsSitemap) && !c.readsSitemaps() {
			continue
		}
		if w.roles&^(catalog.AsListed|catalog.AsMention) == 0 {
			w.roles |= catalog.AsLink
		}
		if _, err := c.admit(id, "", &w); err != nil {
			return err
		}
	}
	return nil
}
