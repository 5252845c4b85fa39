package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/mirror/mirror/internal/fleet/digest"
	"github.com/mirror/mirror/internal/testkit/testpostgres"
	"github.com/mirror/mirror/internal/testkit/testsite"
)

// rig is one queue, which each call of open reaches as another process would.
type rig struct {
	*testing.T
	config  Config
	digests chan *digest.Digest
}

// TestQueue runs each scenario on both databases. They share one server, and mostly wait, so all run at once.
func TestQueue(t *testing.T) {
	scenarios := map[string]func(*rig){
		"workers share a round":               workersShareARound,
		"a slow site holds up no other":       aSlowSiteHoldsUpNoOther,
		"sites of one host take turns":        sitesOfOneHostTakeTurns,
		"a stopped worker gives a site back":  aStoppedWorkerGivesASiteBack,
		"a lost job has no say":               aLostJobHasNoSay,
		"a lost attempt ends before the next": aLostAttemptEndsBeforeTheNext,
		"a reserved site holds up no other":   aReservedSiteHoldsUpNoOther,
		"a cut-off worker has no say":         aCutOffWorkerHasNoSay,
		"a site that kills workers fails":     aSiteThatKillsWorkersFails,
		"a heartbeat renews an attempt":       aHeartbeatRenewsAnAttempt,
		"a missed schedule is made up once":   aMissedScheduleIsMadeUpOnce,
		"a scheduled site is retried":         aScheduledSiteIsRetried,
		"a schedule repeats":                  aScheduleRepeats,
		"an undelivered digest is an error":   anUndeliveredDigestIsAnError,
		"newer tables are refused":            newerTablesAreRefused,
	}
	runAll := func(t *testing.T, database func(*testing.T) string) {
		var running sync.WaitGroup
		for name, scenario := range scenarios {
			running.Go(func() {
				t.Run(name, func(t *testing.T) {
					scenario(&rig{T: t, digests: make(chan *digest.Digest, 1000), config: Config{
						Postgres: database(t), File: filepath.Join(t.TempDir(), "queue.db"),
						Takeover: 5 * time.Minute, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
					}})
				})
			})
		}
		running.Wait()
	}
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		runAll(t, func(*testing.T) string { return "" })
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		server := testpostgres.Start(t)
		runAll(t, func(t *testing.T) string { return server.NewDatabase(t) })
	})
}

// addSites adds sites that each have a host of their own.
func (r *rig) addSites(names ...string) {
	for _, name := range names {
		r.config.Sites = append(r.config.Sites, Site{Name: name, Hosts: []string{name}, Attempts: 1})
	}
}

func (r *rig) open() *Queue {
	q, err := Open(r.Context(), r.config)
	testsite.Must(r, err)
	r.Cleanup(func() { q.Close() })
	return q
}

func (r *rig) start(worker Worker) (stop func()) {
	if worker.Conclude == nil {
		worker.Conclude = func(_ context.Context, d *digest.Digest, _ bool) error {
			r.digests <- d
			return nil
		}
	}
	stop, err := r.open().Start(r.Context(), worker)
	testsite.Must(r, err)
	r.Cleanup(stop)
	return stop
}

// submit opens a round of all sites.
func (r *rig) submit(q *Queue) (await func() *digest.Digest) {
	var names []string
	for _, site := range r.config.Sites {
		names = append(names, site.Name)
	}
	round, err := q.Submit(r.Context(), names)
	testsite.Must(r, err)
	return func() *digest.Digest {
		d, err := q.Await(r.Context(), round)
		testsite.Must(r, err)
		return d
	}
}

func (r *rig) exec(q *Queue, statement string) {
	testsite.Must(r, q.db.inTx(r.Context(), func(tx *transaction) error { return tx.exec(statement) }))
}

func (r *rig) number(q *Queue, query string) (n int64) {
	testsite.Must(r, q.db.inTx(r.Context(), func(tx *transaction) (err error) {
		n, err = tx.number(query)
		return err
	}))
	return n
}

func (r *rig) waitForStates(q *Queue, want string) {
	testsite.WaitUntil(r, "the states are "+want, func() bool {
		results, err := q.Status(r.Context())
		testsite.Must(r, err)
		var states []digest.State
		for _, result := range results {
			states = append(states, result.State)
		}
		return fmt.Sprint(states) == want
	})
}

func succeed(_ context.Context, job *Job) (digest.Result, error) {
	return digest.Result{Name: job.Site, State: digest.Done, Run: job.LastRun + 1}, nil
}

func fail(_ context.Context, job *Job) (digest.Result, error) {
	return digest.Result{Name: job.Site, State: digest.Failed}, errors.New("the site is down")
}

func workersShareARound(r *rig) {
	r.addSites("a", "b", "c", "d", "e", "f")
	var runs, workersAtWork atomic.Int64
	for range 2 {
		join := sync.OnceFunc(func() { workersAtWork.Add(1) })
		r.start(Worker{Parallel: 2, Copy: func(ctx context.Context, job *Job) (digest.Result, error) {
			runs.Add(1)
			for join(); workersAtWork.Load() < 2 && ctx.Err() == nil; {
				time.Sleep(10 * time.Millisecond)
			}
			if job.Site == "c" && job.LastRun == 1 {
				return fail(ctx, job)
			}
			return succeed(ctx, job)
		}})
	}
	q := r.open()
	r.waitForStates(q, "[waiting waiting waiting waiting waiting waiting]")
	testsite.Equal(r, "the digest", r.submit(q)().Text, "Round 1 had 6 sites: 0 changed, 0 failed, and 0 with gaps.")
	d := r.submit(q)()
	testsite.Equal(r, "the failures and the runs", fmt.Sprint(d.Failed, d.Sites[0].Run, d.Sites[2].Run), "[c] 2 1")
	testsite.Equal(r, "the number of runs", runs.Load(), 12)
	testsite.Equal(r, "the number of digests", len(r.digests), 2)
	_, err := q.Submit(r.Context(), []string{"z"})
	testsite.Contains(r, fmt.Sprint(err), `no site called "z"`)
}

func aSlowSiteHoldsUpNoOther(r *rig) {
	r.addSites("slow", "a", "b", "c")
	var slowRuns atomic.Int64
	finish := make(chan struct{})
	r.start(Worker{Parallel: 2, Copy: func(ctx context.Context, job *Job) (digest.Result, error) {
		if job.Site == "slow" {
			slowRuns.Add(1)
			select {
			case <-finish:
			case <-ctx.Done():
			}
		}
		return succeed(ctx, job)
	}})
	q := r.open()
	awaitFirst := r.submit(q)
	r.waitForStates(q, "[running done done done]")
	awaitSecond := r.submit(q)
	r.waitForStates(q, "[running done done done]")
	close(finish)
	testsite.Equal(r, "the sites of both rounds", len(awaitFirst().Sites)+len(awaitSecond().Sites), 8)
	testsite.Equal(r, "the runs of the slow site", slowRuns.Load(), 1)
}

func sitesOfOneHostTakeTurns(r *rig) {
	r.addSites("a", "b", "c", "d", "shared")
	for i := range 4 {
		r.config.Sites[i].Hosts = append(r.config.Sites[i].Hosts[:i%2], "shared")
	}
	var running atomic.Int64
	for range 2 {
		r.start(Worker{Parallel: 3, Copy: func(ctx context.Context, job *Job) (digest.Result, error) {
			defer running.Add(-1)
			if running.Add(1) > 1 || job.Attempt > 1 {
				r.Errorf("%s does not run alone, or is in attempt %d", job.Site, job.Attempt)
			}
			time.Sleep(100 * time.Millisecond)
			return succeed(ctx, job)
		}})
	}
	testsite.Contains(r, r.submit(r.open())().Text, "5 sites: 0 changed, 0 failed")
}

func aStoppedWorkerGivesASiteBack(r *rig) {
	r.addSites("a")
	began := make(chan error, 1)
	stop := r.start(Worker{Parallel: 1, Copy: func(ctx context.Context, job *Job) (digest.Result, error) {
		_, err := job.FirstRun(ctx, 7)
		began <- err
		<-ctx.Done()
		return fail(ctx, job)
	}})
	q := r.open()
	await := r.submit(q)
	testsite.Must(r, <-began)
	stop()
	r.waitForStates(q, "[waiting]")
	r.start(Worker{Parallel: 1, Copy: func(ctx context.Context, job *Job) (digest.Result, error) {
		first, err := job.FirstRun(ctx, 8)
		return digest.Result{Name: job.Site, State: digest.Done, Run: first, Pages: job.Attempt}, err
	}})
	result := await().Sites[0]
	testsite.Equal(r, "the first run and the attempt", fmt.Sprint(result.Run, result.Pages), "7 1")
}

// River's rescuer runs only twice a minute, so this test changes the job as it does.
// The tests of cmd/mirror wait for it.
func aLostJobHasNoSay(r *rig) {
	r.addSites("succeeds", "fails")
	wake, finish, woken := make(chan struct{}), make(chan struct{}), make(chan error, 2)
	stop := r.start(Worker{Parallel: 2, Copy: func(ctx context.Context, job *Job) (digest.Result, error) {
		<-wake
		defer func() { woken <- job.Confirm(ctx) }()
		if job.Site == "fails" {
			return fail(ctx, job)
		}
		return digest.Result{Name: job.Site, State: digest.Gaps}, nil
	}})
	q := r.open()
	await := r.submit(q)
	r.waitForStates(q, "[running running]")
	r.exec(q, "UPDATE river_job SET state = 'available' WHERE kind = 'mirror_site'")
	r.start(Worker{Parallel: 4, Copy: func(ctx context.Context, job *Job) (digest.Result, error) {
		<-finish
		return succeed(ctx, job)
	}})
	r.waitForStates(q, "[running running]")
	close(wake)
	for range 2 {
		testsite.Equal(r, "the confirmation", <-woken, ErrLost)
	}
	stop()
	const untouched = "SELECT count(*) FROM river_job WHERE kind = 'mirror_site' AND state = 'running' AND attempt = 2"
	testsite.Equal(r, "the successor's jobs", r.number(q, untouched), 2)
	close(finish)
	testsite.Contains(r, await().Text, "0 failed, and 0 with gaps")
}

// A machine that has slept finds its own job abandoned, and takes it again while the first attempt is still writing.
func aLostAttemptEndsBeforeTheNext(r *rig) {
	r.addSites("a")
	began, finish := make(chan int, 2), make(chan struct{})
	r.start(Worker{Parallel: 2, Copy: func(ctx context.Context, job *Job) (digest.Result, error) {
		began <- job.Attempt
		select {
		case <-finish:
		case <-r.Context().Done():
		}
		return succeed(ctx, job)
	}})
	q := r.open()
	await := r.submit(q)
	testsite.Equal(r, "the first attempt", <-began, 1)
	r.exec(q, "UPDATE river_job SET state = 'available' WHERE kind = 'mirror_site'")
	testsite.WaitUntil(r, "the job is taken again", func() bool {
		const snoozing = "SELECT count(*) FROM river_job WHERE kind = 'mirror_site' AND " + isSnoozing
		return len(began) > 0 || r.number(q, snoozing) > 0
	})
	testsite.Equal(r, "the attempts beside the first", len(began), 0)
	close(finish)
	testsite.Contains(r, await().Text, "0 failed")
	testsite.Equal(r, "the next attempt", <-began, 2)
}

func aReservedSiteHoldsUpNoOther(r *rig) {
	r.addSites("reserved", "free")
	q := r.open()
	release, err := q.Reserve(r.Context(), "reserved")
	testsite.Must(r, err)
	conclude := func(context.Context, *digest.Digest, bool) error { return nil }
	stop, err := q.Start(r.Context(), Worker{Parallel: 1, Copy: succeed, Conclude: conclude})
	testsite.Must(r, err)
	defer stop()
	await := r.submit(q)
	r.waitForStates(q, "[waiting done]")
	release()
	testsite.Contains(r, await().Text, "0 failed")
}

// The queue falls silent just as a run ends or is interrupted. The worker must neither wait for it without end, nor
// leave River a verdict to deliver later, when the job may be a successor's.
func aCutOffWorkerHasNoSay(r *rig) {
	r.addSites("a")
	r.config.Takeover = time.Second
	for _, isInterrupted := range []bool{true, false} {
		q := r.open()
		r.submit(q)
		r.exec(q, "UPDATE river_job SET state = 'running', attempt = 1 WHERE kind = 'mirror_site'")
		row, err := q.client.JobGet(r.Context(), r.number(q, "SELECT id FROM river_job WHERE kind = 'mirror_site'"))
		testsite.Must(r, err)
		ctx, interrupt := context.WithCancel(r.Context())
		worker := siteWorker{leased[siteArgs]{q: q}, func(ctx context.Context, job *Job) (digest.Result, error) {
			q.db.pool.SetMaxOpenConns(1)
			only, err := q.db.pool.Conn(r.Context())
			testsite.Must(r, err)
			r.Cleanup(func() { only.Close() })
			if isInterrupted {
				interrupt()
			}
			return fail(ctx, job)
		}}
		verdict := q.hold(ctx, row, func(ctx context.Context) error {
			return worker.Work(ctx, &river.Job[siteArgs]{JobRow: row, Args: siteArgs{Site: "a"}})
		})
		interrupt()
		testsite.Equal[error](r, "the verdict", verdict, noVerdict{})
	}
}

func aSiteThatKillsWorkersFails(r *rig) {
	r.addSites("huge")
	q := r.open()
	await := r.submit(q)
	r.exec(q, "UPDATE river_job SET attempt = max_attempts WHERE kind = 'mirror_site'")
	r.submit(q)
	testsite.Equal(r, "the attempts that a new round leaves",
		r.number(q, "SELECT max_attempts - attempt FROM river_job WHERE kind = 'mirror_site'"), 1+sparesForDeaths)
	r.exec(q, "UPDATE river_job SET state = 'discarded', finalized_at = now() WHERE kind = 'mirror_site'")
	r.start(Worker{})
	testsite.Contains(r, fmt.Sprint(await().Sites), "one worker after another died")
	r.waitForStates(q, "[failed]")
}

func aHeartbeatRenewsAnAttempt(r *rig) {
	r.addSites("a")
	r.config.Takeover = 12 * time.Second
	cause := make(chan error, 10)
	r.start(Worker{Parallel: 1, Copy: func(ctx context.Context, job *Job) (digest.Result, error) {
		<-ctx.Done()
		cause <- context.Cause(ctx)
		return fail(ctx, job)
	}})
	q := r.open()
	r.submit(q)
	r.waitForStates(q, "[running]")
	r.exec(q, "UPDATE river_job SET attempted_at = NULL WHERE kind = 'mirror_site'")
	testsite.WaitUntil(r, "the heart beats", func() bool {
		return r.number(q, "SELECT count(attempted_at) FROM river_job WHERE kind = 'mirror_site'") == 1
	})
	r.exec(q, "UPDATE river_job SET attempt = attempt + 1 WHERE kind = 'mirror_site'")
	testsite.Equal(r, "why the work has ended", <-cause, ErrLost)
}

// every is due at each multiple of its length.
type every time.Duration

func (e every) Next(after time.Time) time.Time {
	return after.Truncate(time.Duration(e)).Add(time.Duration(e))
}

const rarely = every(100 * 365 * 24 * time.Hour)

// missSchedule makes the queue believe that it last followed a site's schedule in 1970.
func (r *rig) missSchedule(q *Queue, site string) {
	r.exec(q, "INSERT INTO mirror_schedules VALUES ('"+site+"', 1)")
}

func aMissedScheduleIsMadeUpOnce(r *rig) {
	r.addSites("missed", "also missed", "new", "unscheduled")
	for i := range 3 {
		r.config.Sites[i].Schedule = rarely
	}
	q := r.open()
	r.missSchedule(q, "missed")
	r.missSchedule(q, "also missed")
	for range 2 {
		r.start(Worker{Parallel: 1, KeepsSchedules: true, Copy: succeed})
	}
	testsite.Contains(r, (<-r.digests).Text, "Round 1 had 2 sites")
	r.waitForStates(q, "[done done waiting waiting]")
	testsite.Equal(r, "the number of rounds", r.number(q, "SELECT last_round FROM mirror_fleet"), 1)
}

func aScheduledSiteIsRetried(r *rig) {
	r.config.Sites = []Site{{Name: "down", Hosts: []string{"down"}, Attempts: 3, Schedule: rarely}}
	q := r.open()
	r.missSchedule(q, "down")
	var attempts atomic.Int64
	r.start(Worker{Parallel: 1, KeepsSchedules: true, Copy: func(ctx context.Context, job *Job) (digest.Result, error) {
		attempts.Add(1)
		return fail(ctx, job)
	}})
	const isPausing = " WHERE kind = 'mirror_site' AND state = 'retryable' AND scheduled_at > now()"
	testsite.WaitUntil(r, "the site has had its attempts", func() bool {
		r.exec(q, "UPDATE river_job SET state = 'available', scheduled_at = now()"+isPausing)
		return len(r.digests) > 0
	})
	testsite.Equal(r, "the failures and attempts", fmt.Sprint((<-r.digests).Failed, attempts.Load()), "[down] 3")
}

func aScheduleRepeats(r *rig) {
	r.config.Sites = []Site{{Name: "a", Hosts: []string{"a"}, Attempts: 1, Schedule: every(time.Second)}}
	r.start(Worker{Parallel: 1, KeepsSchedules: true, Copy: succeed})
	testsite.WaitUntil(r, "the site has a second run", func() bool {
		return len(r.digests) > 0 && (<-r.digests).Sites[0].Run >= 2
	})
}

func anUndeliveredDigestIsAnError(r *rig) {
	r.addSites("a")
	var deliveries atomic.Int64
	r.start(Worker{Parallel: 1, Copy: succeed, Conclude: func(context.Context, *digest.Digest, bool) error {
		return fmt.Errorf("delivery %d has failed", deliveries.Add(1))
	}})
	q := r.open()
	round, err := q.Submit(r.Context(), []string{"a", "a"})
	testsite.Must(r, err)
	d, err := q.Await(r.Context(), round)
	testsite.Equal(r, "the outcome", fmt.Sprint(len(d.Sites), err), "1 delivery 3 has failed")
}

func newerTablesAreRefused(r *rig) {
	r.exec(r.open(), "UPDATE mirror_fleet SET version = version + 1")
	_, err := Open(r.Context(), r.config)
	testsite.Contains(r, fmt.Sprint(err), "a newer version of mirror has made it")
}

func TestThePauseGrowsFourfoldUpToAnHour(t *testing.T) {
	for failures, least := range map[int]time.Duration{1: 10 * time.Second, 3: 160 * time.Second, 10_000: time.Hour} {
		if pause := pauseAfter(failures); pause < least || pause > least+least/10 {
			t.Errorf("the pause after %d failures is %v", failures, pause)
		}
	}
}
