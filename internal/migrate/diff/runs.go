package diff

import (
	"context"
	"fmt"
	"slices"

	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/migrate/match"
	"github.com/mirror/mirror/internal/migrate/side"
)

// LastRuns returns the numbers of a copy's last run, and of the latest accepted run before it.
func LastRuns(dir string) (before, last int, err error) {
	copied, err := catalog.Open(dir)
	if err != nil {
		return 0, 0, err
	}
	defer copied.Close()
	runs, err := copied.Runs()
	if err != nil {
		return 0, 0, err
	}
	if len(runs) > 0 {
		last = runs[len(runs)-1].ID
	}
	if earlier, found := catalog.AcceptedBefore(runs, last); found {
		return earlier.ID, last, nil
	}
	return 0, 0, fmt.Errorf("%s has only one run, so there is nothing to compare. "+
		"Run mirror update on it, or give a second site", dir)
}

// ForRuns returns the options for a comparison of two runs of the copy that has the given name.
func ForRuns(name string, before, after int) Options {
	return Options{OldName: fmt.Sprintf("run %d of %s", before, name), NewName: fmt.Sprintf("run %d", after), Runs: true}
}

// Runs compares two runs of the copy in dir.
func Runs(ctx context.Context, dir string, before, after int) (*Diff, error) {
	old, err := side.Open(ctx, dir, before)
	if err != nil {
		return nil, err
	}
	defer old.Close()
	next, err := side.Open(ctx, dir, after)
	if err != nil {
		return nil, err
	}
	defer next.Close()
	m, err := match.Sides(ctx, old, next, func(int, int) {})
	if err != nil {
		return nil, err
	}
	return Compare(ctx, m, ForRuns(dir, before, after))
}

// ChangedPages counts the pages that are changed, lost or new.
func (d *Diff) ChangedPages() (count int) {
	for _, change := range slices.Concat(d.With(Changed), d.With(Lost), d.With(Added)) {
		if change.Kind == pageKind {
			count++
		}
	}
	return count
}

// Differs reports whether anything is lost, changed, new or moved.
func (d *Diff) Differs() bool { return len(d.Changes) > d.Count(NotCompared) }
