package crawl

import "time"

const (
	// A commit bounds what a kill repeats. It writes each page of the indexes that
	// has changed, so in a large catalog it waits until it takes a small share of the time.
	tickEvery    = 250 * time.Millisecond
	commitShare  = 40
	maxCommitGap = 600 * time.Millisecond
	// A quick server sends a large part of a small site in that time, so a commit also
	// follows this many answers, or this part of all known URLs if that is more.
	commitAnswers = 512
	commitPart    = 64
)

// schedule decides when a crawl commits.
type schedule struct {
	unsaved bool      // answers have come since the last commit
	done    int       // Progress.Done at that time
	next    time.Time // the first tick after it brings a commit
}

func (c *Crawler) commitByCount() error {
	if c.progress.Done-c.schedule.done < max(commitAnswers, c.progress.Known/commitPart) {
		return nil
	}
	return c.commit()
}

func (c *Crawler) commitByTime(tick time.Time) error {
	if !tick.After(c.schedule.next) {
		return nil
	}
	started := time.Now()
	err := c.commit()
	c.schedule.next = started.Add(min(commitShare*time.Since(started), maxCommitGap))
	return err
}

// commitLast saves even without new answers: only that takes the released drafts off the journal.
func (c *Crawler) commitLast() error {
	if err := c.save(true); err != nil {
		return err
	}
	c.tellProgress()
	return nil
}

// commit also tells of the progress, which readers can see by then.
func (c *Crawler) commit() error {
	if c.schedule.done = c.progress.Done; c.schedule.unsaved {
		if err := c.save(false); err != nil {
			return err
		}
	}
	c.tellProgress()
	return nil
}

func (c *Crawler) save(allDrafts bool) error {
	c.schedule.unsaved = false
	if err := c.releaseDrafts(allDrafts); err != nil {
		return err
	}
	if err := c.w.Commit(); err != nil || c.drafts == nil {
		return err
	}
	return c.drafts.Committed()
}

func (c *Crawler) tellProgress() {
	if c.config.OnProgress != nil {
		c.progress.Bytes = c.client.BytesReceived()
		c.config.OnProgress(c.progress)
	}
}
