// Package forget removes old runs from a copy, and gives the room back that only they took.
//
// The catalog lets go of an original before any file does, and a pack is removed only after the catalog names none of
// its records. So a kill at any moment loses nothing, and the next call finishes the work.
package forget

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/history"
)

// Options says which runs stay.
type Options struct {
	// Keep is the number of latest runs that stay. It must be at least 1.
	Keep int
	// DropFirst lets the first run go too.
	DropFirst bool
	// DryRun only works out the Result, and changes nothing.
	DryRun bool
	// Thorough writes a pack anew for any unused byte. Otherwise a pack stays until a tenth of it is unused,
	// which suits a copy that is sent elsewhere after each run.
	Thorough bool
}

// Result says what was removed, or what a dry run would remove.
type Result struct {
	// Dropped and Kept hold the numbers of runs, in order.
	Dropped, Kept []int
	// Spared holds the kept runs that the options alone would have let go.
	Spared []Spared
	// Freed is the number of bytes that the copy has given back. For a dry run it is an estimate.
	Freed int64
	// Damaged counts the packs that were left as they are, because they are shorter than the catalog says.
	Damaged int
}

// Spared is a run that the copy still needs.
type Spared struct {
	Run int
	// Why completes the sentence "The run stays, because".
	Why string
}

// Runs removes the older runs of the copy in dir. The remaining runs keep their numbers.
// No file is ever changed in the packs and the objects: files are only added and removed.
func Runs(ctx context.Context, dir string, options Options) (result *Result, err error) {
	if options.Keep < 1 {
		return nil, fmt.Errorf("at least one run has to be kept, not %d", options.Keep)
	}
	if options.DryRun {
		return estimate(ctx, dir, options)
	}
	w, err := catalog.Lock(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	if err := checkCatalogIsLatest(w); err != nil {
		return nil, err
	}
	result, err = choose(w.Catalog, options)
	if err != nil {
		return nil, err
	}
	before, err := w.DatabaseSize()
	if err != nil {
		return nil, err
	}
	if err := w.SyncEachCommit(); err != nil {
		return nil, err
	}
	waste, err := dropRows(ctx, w, result.Dropped, options.Thorough)
	if err != nil {
		return nil, err
	}
	if err := waste.remove(ctx, w); err != nil {
		return nil, unfinished(err)
	}
	if len(result.Dropped) > 0 || options.Thorough {
		if err := w.Shrink(); err != nil {
			return nil, unfinished(err)
		}
	}
	return result, result.measure(w.Catalog, before, waste)
}

// estimate does the catalog's part of the work on a duplicate, so it needs no lock and no right to write.
func estimate(ctx context.Context, dir string, options Options) (*Result, error) {
	c, err := catalog.Open(dir)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	result, err := choose(c, options)
	if err != nil {
		return nil, err
	}
	before, err := c.DatabaseSize()
	if err != nil {
		return nil, err
	}
	return result, c.Rehearse(func(w *catalog.Writer) error {
		waste, err := dropRows(ctx, w, result.Dropped, options.Thorough)
		if err != nil {
			return err
		}
		if err := w.Shrink(); err != nil {
			return err
		}
		return result.measure(w.Catalog, before, waste)
	})
}

// measure completes a result, given the size that the database had before.
func (r *Result) measure(c *catalog.Catalog, before int64, waste *waste) error {
	after, err := c.DatabaseSize()
	r.Freed, r.Damaged = max(waste.size+before-after, 0), waste.damaged
	return err
}

func unfinished(cause error) error {
	return fmt.Errorf("not all of the room is free yet: %w. "+
		"The runs that stay are whole. To free the rest, run mirror forget again.", cause)
}

// choose divides the runs into those that go and those that stay.
func choose(c *catalog.Catalog, options Options) (*Result, error) {
	current, err := c.View(0)
	if err != nil {
		return nil, err
	}
	runs, err := c.Runs()
	if err != nil {
		return nil, err
	}
	inTree, _, err := c.Tree()
	if err != nil {
		return nil, err
	}
	needed := neededRuns(runs, options)
	needed[inTree] = "the tree shows it"
	needed[current.Run.ID] = "it is the current run"

	result := &Result{}
	for i, run := range runs {
		isWanted := i >= len(runs)-options.Keep || i == 0 && !options.DropFirst
		if !isWanted && needed[run.ID] == "" {
			result.Dropped = append(result.Dropped, run.ID)
			continue
		}
		result.Kept = append(result.Kept, run.ID)
		if !isWanted {
			result.Spared = append(result.Spared, Spared{Run: run.ID, Why: needed[run.ID]})
		}
	}
	return result, nil
}

// neededRuns gives the reasons for keeping runs that follow from the list of runs alone.
func neededRuns(runs []catalog.Run, options Options) map[int]string {
	needed := map[int]string{}
	firstFinished := slices.IndexFunc(runs, func(run catalog.Run) bool { return run.Status == catalog.Done })
	if firstFinished >= 0 && !options.DropFirst {
		needed[runs[firstFinished].ID] = "it is the first run that was finished"
	}
	earlier, last := runs[:len(runs)-1], runs[len(runs)-1]
	if last.Status != catalog.Unfinished {
		return needed
	}
	if base, ok := catalog.AcceptedBefore(earlier, last.ID); ok {
		needed[base.ID] = "the unfinished run has started from it"
	}
	if baseline, ok := history.Baseline(earlier); ok {
		needed[baseline.ID] = "the unfinished run will be compared with it"
	}
	return needed
}

// dropRows removes the runs from the catalog, with all rows that only they used. It returns what that leaves unused
// on the disk, and does not commit.
func dropRows(ctx context.Context, w *catalog.Writer, runs []int, thorough bool) (*waste, error) {
	// A run's changes can be counted only while the run before it is there.
	if err := history.StoreTotals(ctx, w); err != nil {
		return nil, err
	}
	// The oldest goes first, so that only the kept runs take differences over.
	for _, run := range runs {
		if err := cmp.Or(ctx.Err(), w.DropRun(run)); err != nil {
			return nil, err
		}
	}
	if _, err := history.Fold(ctx, w); err != nil {
		return nil, err
	}
	if err := w.DropUnused(); err != nil {
		return nil, err
	}
	return findWaste(w.Catalog, thorough)
}
