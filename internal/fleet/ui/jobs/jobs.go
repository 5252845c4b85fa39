// Package jobs copies and updates sites for the application, through the fleet's queue. The queue decides when a job
// runs. This package keeps what each job is to do, follows it while it runs, and stops it on request.
package jobs

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mirror/mirror/internal/fleet/config"
	"github.com/mirror/mirror/internal/fleet/digest"
	"github.com/mirror/mirror/internal/fleet/queue"
	"github.com/mirror/mirror/internal/fleet/ui/shelf"
	"github.com/mirror/mirror/internal/web/weburl"
	"github.com/mirror/mirror/pkg/mirror"
)

const (
	// Parallel is the number of sites that are copied at a time.
	Parallel = 3
	// scheduleCheck is how often the schedules are looked at. A timer would be late after the machine has slept.
	scheduleCheck = time.Minute
)

// Config is what a [Runner] works with.
type Config struct {
	Shelf *shelf.Shelf
	Flags FlagSetters
	// Base holds the browser's settings and the names of options, for the copies that remember none.
	Base mirror.Options
	Log  *slog.Logger
	// OnEnd is called after each job.
	OnEnd func()
}

// Runner has one job at most for each copy. It is safe for concurrent use.
type Runner struct {
	config Config
	queue  *queue.Queue
	// ctx ends when the runner closes.
	ctx        context.Context
	cancel     context.CancelFunc
	stopWorker func()
	waiting    sync.WaitGroup

	mu    sync.Mutex
	sites map[string]*site
}

// site is one copy's part of the runner.
type site struct {
	Record
	secrets secrets
	// active is nil unless the job is running.
	active *attempt
}

// Open begins to work on the jobs, including those that an earlier process has left unfinished.
func Open(ctx context.Context, c Config) (_ *Runner, err error) {
	r := &Runner{config: c}
	removeCookieFiles(c.Shelf.Dir)
	if r.sites, err = readRecords(r.recordsPath()); err != nil {
		return nil, err
	}
	settings := queue.Config{
		File: c.Shelf.OwnPath("queue.db"), Sites: r.queueSites(), Takeover: config.DefaultTakeover, Log: c.Log,
	}
	if r.queue, err = queue.Open(ctx, settings); err != nil {
		return nil, err
	}
	r.ctx, r.cancel = context.WithCancel(context.WithoutCancel(ctx))
	r.stopWorker, err = r.queue.Start(ctx, queue.Worker{
		Parallel: Parallel, KeepsSchedules: true, Copy: r.work,
		Conclude: func(context.Context, *digest.Digest, bool) error { return nil }, // The pages show each result.
	})
	if err != nil {
		r.cancel()
		return nil, errors.Join(err, r.queue.Close())
	}
	r.waiting.Go(r.followSchedules)
	for name, status := range r.All() {
		if status.Phase == Waiting {
			err = errors.Join(err, r.submit(name))
		}
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Close interrupts the jobs, which the next runner resumes.
func (r *Runner) Close() error {
	r.cancel()
	r.stopWorker()
	r.waiting.Wait()
	return r.queue.Close()
}

func (r *Runner) recordsPath() string { return r.config.Shelf.OwnPath("jobs.json") }

// save must be called with the lock.
func (r *Runner) save() error {
	r.queue.SetSites(r.queueSites())
	return writeRecords(r.recordsPath(), r.sites)
}

func (r *Runner) queueSites() (sites []queue.Site) {
	for _, name := range slices.Sorted(maps.Keys(r.sites)) {
		s := r.sites[name]
		hosts := (&config.Site{Options: mirror.Options{URLs: []string{s.URL}}}).Hosts()
		queued := queue.Site{Name: name, URL: s.URL, Hosts: hosts, Attempts: config.DefaultAttempts}
		if schedule, err := config.ParseSchedule(s.Schedule); err == nil {
			queued.Schedule = schedule
		}
		sites = append(sites, queued)
	}
	return sites
}

// siteFor must be called with the lock. A name that has passed to another site takes no login along.
func (r *Runner) siteFor(name, start string) *site {
	s := r.sites[name]
	if s == nil || s.phase() == Idle && !weburl.Twins(weburl.URL(s.URL), weburl.URL(start)) {
		s = &site{}
		r.sites[name] = s
	}
	if s.phase() == Idle {
		s.URL = start
	}
	return s
}

// Start queues a job. It does nothing if the copy has one already.
func (r *Runner) Start(request Request) error {
	isNew, err := r.note(request)
	if err != nil || !isNew {
		return err
	}
	return r.submit(request.Name)
}

func (r *Runner) note(request Request) (isNew bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.siteFor(request.Name, request.URL)
	if s.phase() != Idle {
		return false, nil
	}
	before := s.Record
	s.Order, s.IsWanted, s.IsWithdrawn = request.Order, true, false
	if err := r.save(); err != nil {
		s.Record = before
		return false, err
	}
	if request.Password != "" {
		s.secrets.user, s.secrets.password = request.Order.User, request.Password
	}
	if request.NewWindow {
		s.secrets.session = nil
	}
	return true, nil
}

// submit queues a site's job. The queue joins it with any job that the site still has, and that one may be about to
// end. So a job that is still waiting after its round is queued again.
func (r *Runner) submit(name string) error {
	round, err := r.queue.Submit(r.ctx, []string{name})
	if err != nil {
		return errors.Join(err, r.Stop(name))
	}
	r.waiting.Go(func() {
		_, _ = r.queue.Await(r.ctx, round) // It fails only when the runner closes.
		if r.ctx.Err() == nil && r.Status(name).Phase == Waiting {
			if err := r.submit(name); err != nil {
				r.config.Log.Warn("a job was not queued", "site", name, "error", err)
			}
		}
	})
	return nil
}

// Stop ends a copy's job. A running one first writes what it has fetched.
func (r *Runner) Stop(name string) error {
	revision := r.revision(name)
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.sites[name]
	if s == nil || !s.IsWanted || s.active == nil && r.ctx.Err() != nil {
		return nil
	}
	s.IsWanted, s.IsWithdrawn = false, true
	s.Outcome = &Outcome{WasStopped: true, Revision: revision}
	if s.active != nil {
		s.active.cancel()
	}
	return r.save()
}

// revision returns "" if there is no copy that can be read.
func (r *Runner) revision(name string) string {
	copied, err := r.config.Shelf.Read(name)
	if err != nil {
		return ""
	}
	return copied.Revision
}

// Reserve waits for a copy's running job. No job of that copy begins until release is called.
func (r *Runner) Reserve(ctx context.Context, name string) (release func(), err error) {
	return r.queue.Reserve(ctx, name)
}

// ErrBusy says that a copy has a job.
var ErrBusy = errors.New("the copy is being updated. Stop that first, or wait until it has ended")

// Forget drops a copy's record, schedule and login. It calls remove while no job can begin, and fails if that does.
func (r *Runner) Forget(name string, remove func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.sites[name]; s != nil && s.phase() != Idle {
		return ErrBusy
	}
	if err := remove(); err != nil {
		return err
	}
	delete(r.sites, name)
	return r.save()
}

// SetSchedule makes a copy be updated regularly from now on, or never if the schedule is empty.
func (r *Runner) SetSchedule(name, start, schedule string) error {
	if schedule != "" {
		if _, err := config.ParseSchedule(schedule); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.queue.RestartSchedule(r.ctx, name); err != nil {
		return err
	}
	r.siteFor(name, start).Schedule = schedule
	return r.save()
}

func (r *Runner) followSchedules() {
	ticker := time.NewTicker(scheduleCheck)
	defer ticker.Stop()
	for {
		select {
		case <-r.ctx.Done():
			return
		case <-ticker.C:
		}
		if err := r.queue.CheckSchedules(r.ctx); err != nil && r.ctx.Err() == nil {
			r.config.Log.Warn("the schedules were not checked", "error", err)
		}
	}
}
