package queue

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivertype"

	"github.com/mirror/mirror/internal/fleet/digest"
)

// siteArgs is all that the queue stores of a site's job. Each worker takes the site's options from its own file.
type siteArgs struct {
	Site string `json:"site"`
}

func (siteArgs) Kind() string { return "mirror_site" }

// Job is one attempt to give a site a run.
type Job struct {
	Site string
	// Attempt counts from 1.
	Attempt int
	// LastRun is the run that the site's latest result tells of, or 0.
	LastRun int

	q   *Queue
	row *rivertype.JobRow
}

// Confirm fails with [ErrLost] if the job is no longer this worker's.
func (j *Job) Confirm(ctx context.Context) error { return j.q.beatNow(ctx, j.row) }

// FirstRun returns the run that the job's first attempt has worked on. The first attempt proposes that number.
// An attempt may store a run and die before it reports, and the next must then report that run's changes too.
func (j *Job) FirstRun(ctx context.Context, proposed int) (first int, err error) {
	err = j.q.db.inTx(ctx, func(tx *transaction) error {
		if err := tx.beat(j.row); err != nil {
			return err
		}
		const open = " WHERE job = $1 AND result IS NULL AND first_run "
		if err := tx.exec("UPDATE mirror_tasks SET first_run = $2"+open+"= 0", j.row.ID, proposed); err != nil {
			return err
		}
		return tx.row("SELECT coalesce(min(first_run), $2) FROM mirror_tasks"+open+"> 0", j.row.ID, proposed).Scan(&first)
	})
	return first, err
}

type siteWorker struct {
	leased[siteArgs]
	copy func(context.Context, *Job) (digest.Result, error)
}

func (w *siteWorker) Work(ctx context.Context, job *river.Job[siteArgs]) error {
	// A machine that has slept may lose a job and get it again at once, while the lost attempt is still writing.
	reservation := w.q.reservationOf(job.Args.Site)
	if !reservation.tryTake() {
		return river.JobSnooze(reservedPause)
	}
	defer reservation.release()
	if err := w.q.takeHosts(ctx, job); err != nil {
		return err
	}
	attempt := &Job{Site: job.Args.Site, Attempt: job.Attempt, q: w.q, row: job.JobRow}
	err := w.q.db.inTx(ctx, func(tx *transaction) error {
		latest, err := tx.latestResult(attempt.Site)
		attempt.LastRun = latest.Run
		return err
	})
	if err != nil {
		return err
	}
	result, failure := w.copy(ctx, attempt)
	if failure != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(failure, ErrLost) {
		return failure
	}
	lease := w.q.leaseOf(job.JobRow)
	defer w.q.passHostsOn(lease, job.Args.Site)
	return w.q.record(lease, job, result, failure)
}

// record stores the result of an attempt. It returns the failure, so that River retries, if attempts are left.
// Otherwise it completes the job in the same transaction that closes the job's tasks.
func (q *Queue) record(ctx context.Context, job *river.Job[siteArgs], result digest.Result, failure error) error {
	var retry bool
	err := q.db.inTx(ctx, func(tx *transaction) error {
		if err := tx.beat(job.JobRow); err != nil {
			return err
		}
		if err := tx.exec("DELETE FROM mirror_hosts WHERE job = $1", job.ID); err != nil {
			return err
		}
		encoded, err := tx.saveResult(result)
		if err != nil {
			return err
		}
		attempts, err := tx.number(
			"SELECT coalesce(min(attempts), 0) FROM mirror_tasks WHERE job = $1 AND result IS NULL", job.ID)
		if err != nil {
			return err
		}
		retry = failure != nil && failures(job.JobRow) < int(attempts) && job.Attempt < job.MaxAttempts
		if retry {
			return nil
		}
		const closeTasks = "UPDATE mirror_tasks SET result = $2 WHERE job = $1 AND result IS NULL"
		if err := tx.exec(closeTasks, job.ID, encoded); err != nil {
			return err
		}
		// The driver's type only tells the type of the transaction, which both databases share.
		_, err = river.JobCompleteTx[*riverdatabasesql.Driver](ctx, tx.Tx, job)
		return err
	})
	if err == nil && retry {
		return failure
	}
	return err
}

// latestResult returns the zero result for a site that has none.
func (tx *transaction) latestResult(site string) (result digest.Result, err error) {
	var encoded []byte
	err = tx.row("SELECT result FROM mirror_sites WHERE name = $1", site).Scan(&encoded)
	if errors.Is(err, sql.ErrNoRows) {
		return result, nil
	}
	if err != nil {
		return result, err
	}
	err = json.Unmarshal(encoded, &result)
	return result, err
}

// saveResult makes a result the site's latest, and returns it as it is stored.
// A failure that never came to see the copy describes it as the result before did.
func (tx *transaction) saveResult(result digest.Result) (string, error) {
	if result.Run == 0 {
		before, err := tx.latestResult(result.Name)
		if err != nil {
			return "", err
		}
		result.Run, result.Pages, result.Bytes, result.Entry = before.Run, before.Pages, before.Bytes, before.Entry
	}
	encoded, err := json.Marshal(result)
	if err != nil {
		return "", err
	}
	const save = `INSERT INTO mirror_sites (name, result) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET result = excluded.result`
	return string(encoded), tx.exec(save, result.Name, string(encoded))
}
