package crawl

import (
	"github.com/mirror/mirror/internal/catalog"
)

// mark is what the crawl keeps in memory about each URL: twelve bytes, so that
// a link to a known URL costs no query.
type mark struct {
	depth     int32
	roles     catalog.Role
	family    uint16 // of a suspect
	status    status
	flags     flags
	hops      uint8
	suspicion uint8 // how many pages in a row on the way here brought nothing new
}

type status uint8

const (
	unseen     status = iota // no visit in this run
	carried                  // a visit from the run before, which nothing has led to yet
	turnedDown               // another way to it may change that
	queued
	running
	settled
)

type flags uint8

const (
	hasKept    flags = 1 << iota // a good capture, perhaps from an earlier run
	tooDeep                      // turned down for its depth alone
	wasTrap                      // in the run before
	askedAgain                   // after a redirect that set a cookie
	absent                       // a guess that the server does not have
	leadsOn                      // it has links, or redirects
	fetchedNow
)

func (m *mark) has(f flags) bool { return m.flags&f != 0 }

func (m *mark) set(f flags, on bool) {
	if m.flags &^= f; on {
		m.flags |= f
	}
}

func (m *mark) underWay() bool { return m.status == queued || m.status == running }

// mark returns a pointer that is valid until the next call.
func (c *Crawler) mark(id catalog.URLID) *mark {
	for int(id) >= len(c.marks) {
		c.marks = append(c.marks, mark{})
	}
	return &c.marks[id]
}
