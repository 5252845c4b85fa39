// Package queue hands the runs of a fleet's sites to its workers. River does the queueing, on SQLite or PostgreSQL.
//
// A round is a set of sites that were queued together. Each site of a round has a task, which names the site's job
// in River, and later holds its result. A site has at most one unfinished job, which several rounds may share.
package queue

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"github.com/mirror/mirror/internal/fleet/digest"
)

// Site is what the queue knows of a site.
type Site struct {
	Name, URL string
	// Hosts are the servers that no other site may use while this one runs. They are sorted.
	Hosts []string
	// Attempts is how often a scheduled run is tried.
	Attempts int
	// Schedule is nil for a site that has none.
	Schedule river.PeriodicSchedule
}

// Config describes a queue.
type Config struct {
	// Postgres is the address of a database. If it is empty, the queue is the SQLite file at File.
	Postgres, File string
	Sites          []Site
	// Takeover is how long a worker may be silent before River gives its jobs to others.
	Takeover time.Duration
	Log      *slog.Logger
	// OnlyForStatus says that the caller needs only [Queue.Status], for which the right to read the file is enough.
	OnlyForStatus bool
}

// Worker does the work that the queue hands out.
type Worker struct {
	// Parallel is the number of sites that it copies at a time. With 0, it only concludes rounds.
	Parallel int
	// KeepsSchedules says that it opens a round whenever sites are due.
	KeepsSchedules bool
	// Copy gives a site one run. If it returns an error, the site may be tried again, and the result counts
	// only if it is not.
	Copy func(context.Context, *Job) (digest.Result, error)
	// Conclude publishes the digest of a round. It is called again after an error.
	Conclude func(ctx context.Context, d *digest.Digest, isLatest bool) error
}

// Queue is one process's connection to the queue.
type Queue struct {
	config Config
	sites  atomic.Pointer[siteList]
	db     *database
	// client only inserts and reads jobs. Start makes another that works on them.
	client *river.Client[*sql.Tx]
	// held maps the *rivertype.JobRow of each job that this process is working on to the context of its lease.
	held sync.Map
	// reservations maps a site's name to its reservation.
	reservations sync.Map
}

// River's queues keep the short jobs from waiting behind the sites.
const (
	sitesQueue     = "sites"
	roundsQueue    = "rounds"
	schedulesQueue = "schedules"
)

// Open connects to a queue, and creates its tables if they are missing.
func Open(ctx context.Context, config Config) (*Queue, error) {
	db, err := openDatabase(ctx, config)
	if err != nil {
		return nil, err
	}
	q := &Queue{config: config, db: db}
	q.SetSites(config.Sites)
	q.client, err = river.NewClient(db.driver, &river.Config{Logger: q.riverLog()})
	if err != nil {
		return nil, errors.Join(err, db.close())
	}
	return q, nil
}

// Close closes the database.
func (q *Queue) Close() error { return q.db.close() }

// Start begins to work on jobs. stop interrupts them, gives them back to the queue, and waits for that.
func (q *Queue) Start(ctx context.Context, worker Worker) (stop func(), err error) {
	client, err := river.NewClient(q.db.driver, q.riverConfig(worker))
	if err != nil {
		return nil, err
	}
	if err := q.db.join(ctx); err != nil {
		return nil, err
	}
	if worker.KeepsSchedules { // The file may have new sites, and another process may stay the leader.
		if _, err := q.client.Insert(ctx, dueArgs{}, nil); err != nil {
			return nil, err
		}
	}
	// River counts an interrupted job as an attempt, unless StopAndCancel has interrupted it.
	lasting := context.WithoutCancel(ctx)
	if err := client.Start(lasting); err != nil {
		return nil, err
	}
	return func() {
		_ = client.StopAndCancel(lasting) // It fails only if its context ends.
	}, nil
}

func (q *Queue) riverConfig(worker Worker) *river.Config {
	config := &river.Config{
		Logger:  q.riverLog(),
		Workers: river.NewWorkers(),
		Queues:  map[string]river.QueueConfig{roundsQueue: {MaxWorkers: 2}},
		// A job is only as old as its last heartbeat. See lease.go.
		JobTimeout:           q.config.Takeover,
		RescueStuckJobsAfter: q.config.Takeover,
		PollOnly:             true,
		FetchCooldown:        10 * time.Millisecond,
		FetchPollInterval:    250 * time.Millisecond,
	}
	if worker.Parallel > 0 {
		config.Queues[sitesQueue] = river.QueueConfig{MaxWorkers: worker.Parallel}
	}
	if worker.KeepsSchedules {
		config.Queues[schedulesQueue] = river.QueueConfig{MaxWorkers: 1}
	}
	river.AddWorker(config.Workers, &siteWorker{leased: leased[siteArgs]{q: q}, copy: worker.Copy})
	river.AddWorker(config.Workers, &digestWorker{leased: leased[digestArgs]{q: q}, conclude: worker.Conclude})
	river.AddWorker(config.Workers, &dueWorker{q: q})
	config.PeriodicJobs = q.periodicJobs(worker.KeepsSchedules)
	return config
}

func (q *Queue) riverLog() *slog.Logger { return slog.New(warningsOnly{q.config.Log.Handler()}) }

// warningsOnly keeps River's routine messages out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
