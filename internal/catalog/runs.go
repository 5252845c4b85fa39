package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mirror/mirror/internal/web/weburl"
)

// RunStatus says how far a run came.
type RunStatus string

const (
	// Unfinished runs have pending URLs, and the same command resumes them.
	Unfinished RunStatus = "open"
	Done       RunStatus = "done"
	// Rejected runs found most pages gone, and never became the current one.
	Rejected RunStatus = "rejected"
)

// Run is one pass over the site, in as many invocations as it took.
type Run struct {
	ID             int
	Started, Ended time.Time
	Status         RunStatus
	Entry          URLID // the first start URL
	Links          int   // the version of the analysis that gave the links and traits
	Scripts        Scripts
	Site           weburl.Site
	Settings       json.RawMessage
}

// Runs returns all runs, the oldest first.
func (c *Catalog) Runs() ([]Run, error) {
	var bad error
	const query = "SELECT id, started, ended, status, entry, links, scripts, site, settings FROM runs ORDER BY id"
	runs, err := collect(rows(c.db, query, func(r *row) Run {
		run := Run{
			ID: r.int(), Started: time.UnixMilli(r.int64()).UTC(), Ended: time.UnixMilli(r.int64()).UTC(),
			Status: RunStatus(r.text()), Entry: URLID(r.int64()), Links: r.int(), Scripts: Scripts(r.text()),
		}
		if err := json.Unmarshal(r.blob(), &run.Site); err != nil || len(run.Site.Origins) == 0 {
			bad = fmt.Errorf("%s is damaged: run %d names no site", c.db.path, run.ID)
		}
		run.Settings = r.blob()
		return run
	}))
	return runs, errors.Join(err, bad)
}

// CurrentRun returns the number of the run that readers see, or 0.
func (c *Catalog) CurrentRun() (int, error) {
	id, err := c.db.meta("current_run")
	return int(id), err
}

// View returns the site as a run saw it. 0 means the current run.
func (c *Catalog) View(number int) (*View, error) {
	runs, err := c.Runs()
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		return nil, c.empty()
	}
	if number == 0 {
		number, err = c.CurrentRun()
		if err != nil {
			return nil, err
		}
	}
	if last := runs[len(runs)-1].ID; number < 1 || number > last {
		return nil, fmt.Errorf("%s has no run %d: its last is %d", c.Dir, number, last)
	}
	at := slices.IndexFunc(runs, func(run Run) bool { return run.ID == number })
	if at < 0 {
		return nil, fmt.Errorf("%s no longer has run %d, because mirror forget has removed it. "+
			"To see the runs that are left, use mirror runs.", c.Dir, number)
	}
	return &View{Catalog: c, Run: runs[at]}, nil
}

// AcceptedBefore returns the latest of the runs whose number is below the given one. The runs must be in order.
// It passes over rejected runs, which show an outage and not the site.
func AcceptedBefore(runs []Run, number int) (Run, bool) {
	for _, run := range slices.Backward(runs) {
		if run.ID < number && run.Status != Rejected {
			return run, true
		}
	}
	return Run{}, false
}

// Before returns the latest accepted run that is older than this one, or nil.
func (v *View) Before() (*View, error) {
	runs, err := v.Runs()
	run, found := AcceptedBefore(runs, v.Run.ID)
	if !found {
		return nil, err
	}
	return &View{Catalog: v.Catalog, Run: run}, err
}

// LastAcceptedRun returns the run that a crawl resumes or updates. That is the last
// run, or the current one if the last was rejected. It returns nil in a new copy.
func (c *Catalog) LastAcceptedRun() (*View, error) {
	runs, err := c.Runs()
	if len(runs) == 0 || err != nil {
		return nil, err
	}
	last := runs[len(runs)-1]
	if last.Status == Rejected {
		return c.View(0)
	}
	return &View{Catalog: c, Run: last}, nil
}

// OpenView opens a copy and one of its runs. Close closes the copy.
func OpenView(dir string, number int) (*View, error) {
	c, err := Open(dir)
	if err != nil {
		return nil, err
	}
	view, err := c.View(number)
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return view, nil
}

// TreeRun returns the number of the run from which the tree of the copy in dir was last built, or 0.
func TreeRun(dir string) (int, error) {
	c, err := Open(dir)
	if err != nil {
		return 0, err
	}
	run, _, err := c.Tree()
	return run, errors.Join(err, c.Close())
}

// Tree returns the run from which the tree was last built, and the version of the code that built it.
// Both are 0 before the first build. The version is also 0 if that code did not record it.
func (c *Catalog) Tree() (run int, version uint32, err error) {
	const query = `SELECT (SELECT value FROM meta WHERE key = 'tree_run'),
		(SELECT value FROM meta WHERE key = 'tree_version')`
	_, err = c.db.one(query, func(r *row) { run, version = r.int(), uint32(r.int64()) })
	return run, version, err
}

// BuildID returns the random number of the last build, or 0. It tells this catalog from any other state of it.
func (c *Catalog) BuildID() (int64, error) { return c.db.meta("tree_build") }

// RunTable records the runs, and which of them readers and the tree show.
type RunTable struct{ db *db }

// SetTree records what [Catalog.Tree] returns, and a new BuildID. A build calls it before it writes any file.
func (t *RunTable) SetTree(run int, version uint32) error {
	return errors.Join(t.db.setMeta("tree_run", int64(run)), t.db.setMeta("tree_version", int64(version)),
		t.db.setMeta("tree_build", rand.Int64()))
}

// SaveRun adds or replaces a run.
func (t *RunTable) SaveRun(run Run) error {
	site, err := json.Marshal(run.Site)
	if err != nil {
		return err
	}
	return t.db.exec("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
		num(run.ID), num(run.Started.UnixMilli()), num(run.Ended.UnixMilli()), text(run.Status), num(run.Entry),
		num(run.Links), text(run.Scripts), text(string(site)), text(string(run.Settings)))
}

// SetCurrentRun chooses the run that readers see unless they name another.
func (t *RunTable) SetCurrentRun(number int) error { return t.db.setMeta("current_run", int64(number)) }

// Scripts says what the tree does with a site's scripts.
type Scripts string

const (
	RunScripts   Scripts = "" // pages get the runtime where their scripts need it
	KeepScripts  Scripts = "keep"
	StripScripts Scripts = "strip"
)
