package fleet

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/fleet/digest"
	"github.com/mirror/mirror/internal/history/forget"
	"github.com/mirror/mirror/internal/migrate/diff"
)

// runsOf returns the runs of a copy, or none if it cannot be opened. The crawl explains why it cannot.
func runsOf(dir string) []catalog.Run {
	copied, err := catalog.Open(dir)
	if err != nil {
		return nil
	}
	defer copied.Close()
	runs, _ := copied.Runs()
	return runs
}

// nextRun returns the number of the run that a crawl will resume or begin.
func nextRun(runs []catalog.Run) int {
	if len(runs) == 0 {
		return 1
	}
	last := runs[len(runs)-1]
	if last.Status == catalog.Unfinished {
		return last.ID
	}
	return last.ID + 1
}

// noteLostRuns notices a copy that is older than the queue remembers it, as when a network drive is not mounted.
func (a *attempt) noteLostRuns(runs []catalog.Run) {
	if a.job.LastRun == 0 || len(runs) > 0 && runs[len(runs)-1].ID >= a.job.LastRun {
		return
	}
	a.result.Notes = append(a.result.Notes, fmt.Sprintf("The store lacked run %d, which an earlier round had made. "+
		"Unless you have removed that copy, check that all workers see the same store.", a.job.LastRun))
}

// compare counts what has changed since the last accepted run before first, and stores the page that shows it.
func (a *attempt) compare(ctx context.Context, r *digest.Result, first int) error {
	earlier, found := catalog.AcceptedBefore(runsOf(a.copy.Dir()), min(first, r.Run))
	if !found {
		return nil
	}
	before := earlier.ID
	areSame, err := areSameRuns(a.copy.Dir(), before, r.Run)
	if err != nil || areSame {
		return err
	}
	d, err := diff.Runs(ctx, a.copy.Dir(), before, r.Run)
	if err != nil {
		return err
	}
	countChanges(r, d)
	if !r.HasChanged() {
		return nil
	}
	d.Options = diff.ForRuns(r.Name, before, r.Run) // The page must not name this worker's folder.
	r.Diff = digest.DiffPath(r.Name, r.Run, strings.ToLower(rand.Text()[:6]))
	return a.fleet.store.Write(ctx, r.Diff, d.WriteHTML)
}

func countChanges(r *digest.Result, d *diff.Diff) {
	countPages := func(fate diff.Fate) (count int) {
		for _, change := range d.With(fate) {
			if change.Kind == "page" {
				count++
			}
		}
		return count
	}
	r.Changed, r.Lost, r.New = d.ChangedPages(), countPages(diff.Lost), countPages(diff.Added)
	r.Other = len(d.Changes) - d.Count(diff.NotCompared) - r.Changed
}

// forgetOldRuns follows the key keep. A failure loses nothing, so it does not keep the new run from being stored.
func (a *attempt) forgetOldRuns(ctx context.Context, r *digest.Result) {
	if a.site.Keep == 0 {
		return
	}
	_, err := forget.Runs(ctx, a.copy.Dir(), forget.Options{Keep: a.site.Keep})
	if err != nil && ctx.Err() == nil {
		a.log.Warn("the old runs were not removed", "error", err)
		r.Notes = append(r.Notes, "The old runs were not removed: "+err.Error())
	}
}
