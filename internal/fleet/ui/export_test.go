package ui

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/mirror/mirror/internal/fleet/config"
	"github.com/mirror/mirror/internal/fleet/ui/advice"
	"github.com/mirror/mirror/internal/fleet/ui/jobs"
	"github.com/mirror/mirror/internal/fleet/ui/shelf"
	"github.com/mirror/mirror/internal/fleet/ui/tasks"
	"github.com/mirror/mirror/internal/testkit/testsite"
	"github.com/mirror/mirror/pkg/mirror"
)

// The pages refuse to start a job during an export, but a schedule bypasses them. So does this test.
func TestAJobWaitsForTheExportOfItsCopy(t *testing.T) {
	site := testsite.Start(t, testsite.Routes{"*": testsite.Echo})
	copies, err := shelf.Open(t.TempDir(), advice.OptionName)
	testsite.Must(t, err)
	log, ended := slog.New(slog.DiscardHandler), make(chan struct{}, 1)
	runner, err := jobs.Open(t.Context(), jobs.Config{
		Shelf: copies, Log: log, OnEnd: func() { ended <- struct{}{} },
		Flags: func(*mirror.Options) map[string]config.Flag { return nil },
	})
	testsite.Must(t, err)
	defer runner.Close()
	board := tasks.Open(copies.OwnPath("tasks.json"), log)
	defer board.Close()

	screen := &exportScreen{pages: newPages("token", copies.Dir), shelf: copies, jobs: runner, tasks: board}
	exporting := make(chan struct{})
	export := func(ctx context.Context, _ func(int, int)) (tasks.Report, error) {
		close(exporting)
		<-ctx.Done()
		return tasks.Report{}, ctx.Err()
	}
	idle := &entry{Name: "harbour", Job: runner.Status("harbour")}
	testsite.Must(t, screen.startOnCopy(httptest.NewRecorder(), idle, "Writing", export))
	<-exporting
	testsite.Must(t, runner.Start(jobs.Request{Name: "harbour", URL: site.URL, Order: jobs.Order{URL: site.URL}}))
	time.Sleep(time.Second) // The queue looks for jobs four times a second.
	testsite.Equal(t, "the requests during the export", site.Count(), 0)

	board.Cancel(copySubject("harbour"))
	<-ended
	testsite.Equal(t, "the job's problem", runner.Status("harbour").Outcome.Problem, "")
	testsite.Equal(t, "the copy exists", copies.Has("harbour"), true)
}
