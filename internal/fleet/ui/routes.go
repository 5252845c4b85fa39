package ui

import (
	"errors"
	"net/http"
	"strings"

	"github.com/mirror/mirror/internal/fleet/ui/jobs"
	"github.com/mirror/mirror/internal/fleet/ui/shelf"
	"github.com/mirror/mirror/internal/fleet/ui/tasks"
)

// mostUpload bounds the body of a request. A list of old URLs may be a large log.
const mostUpload = 256 << 20

// handler writes a response, or returns the error that the user is to see.
type handler func(http.ResponseWriter, *http.Request) error

// services are the parts that outlast a request. Each screen gets those that it needs.
type services struct {
	pages   *pages
	shelf   *shelf.Shelf
	jobs    *jobs.Runner
	tasks   *tasks.Board
	viewers *viewers
	finder  *finder
}

func (s services) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range s.handlers() {
		method, path, _ := strings.Cut(pattern, " ")
		mux.HandleFunc(method+" /"+s.pages.token+path, func(w http.ResponseWriter, r *http.Request) {
			if err := handle(w, r); err != nil {
				s.pages.showProblem(w, r, err)
			}
		})
	}
	return http.MaxBytesHandler(mux, mostUpload)
}

// handlers lists all that the application does. Whatever changes something is a POST.
func (s services) handlers() map[string]handler {
	all := &entries{shelf: s.shelf, jobs: s.jobs}
	start := starter{jobs: s.jobs, tasks: s.tasks}
	release := func(name string) {
		s.viewers.close(name)
		s.finder.close()
	}
	home := &homeScreen{pages: s.pages, entries: all, shelf: s.shelf, jobs: s.jobs, starter: start}
	search := &searchScreen{pages: s.pages, entries: all, finder: s.finder, viewers: s.viewers}
	overview := &copyScreen{pages: s.pages, shelf: s.shelf, jobs: s.jobs, starter: start}
	browse := &browseScreen{pages: s.pages, viewers: s.viewers}
	deletion := &deleteScreen{pages: s.pages, shelf: s.shelf, jobs: s.jobs, tasks: s.tasks, release: release}
	history := &historyScreen{pages: s.pages, jobs: s.jobs}
	export := &exportScreen{pages: s.pages, shelf: s.shelf, jobs: s.jobs, tasks: s.tasks}
	migrations := &migrationsScreen{pages: s.pages, shelf: s.shelf, tasks: s.tasks}
	redirects := &mapScreen{pages: s.pages, shelf: s.shelf, tasks: s.tasks, viewers: s.viewers}
	onEntry, onCopy, onMigration := all.onEntry, all.onCopy, migrations.onMigration

	return map[string]handler{
		"GET /{$}":           home.showHome,
		"GET /static/{file}": serveStatic,
		"POST /copies":       home.startCopy,
		"POST /command":      home.showCommand,
		"POST /search":       search.prepareSearch,
		"GET /search":        search.showSearch,

		"GET /copies/{name}":            onEntry(overview.showCopy),
		"POST /copies/{name}/run":       onEntry(overview.runAgain),
		"POST /copies/{name}/stop":      onEntry(overview.stopJob),
		"POST /copies/{name}/logged-in": onEntry(overview.confirmLogin),
		"GET /copies/{name}/picture":    onCopy(overview.servePicture),
		"POST /copies/{name}/folder":    onCopy(overview.showCopyFolder),
		"POST /copies/{name}/open":      onCopy(browse.openCopy),
		"GET /copies/{name}/open":       onCopy(browse.leadIntoCopy),
		"GET /copies/{name}/delete":     onEntry(deletion.askToDelete),
		"POST /copies/{name}/delete":    onEntry(deletion.deleteCopy),
		"GET /copies/{name}/report":     onCopy(history.showReport),
		"GET /copies/{name}/history":    onCopy(history.showHistory),
		"GET /copies/{name}/changes":    onCopy(history.showChanges),
		"POST /copies/{name}/schedule":  onCopy(history.setSchedule),

		"GET /copies/{name}/export":         onCopy(export.showExport),
		"POST /copies/{name}/export":        onCopy(export.startExport),
		"POST /copies/{name}/markdown":      onCopy(export.startMarkdown),
		"POST /copies/{name}/publish":       onCopy(export.startPublishing),
		"POST /copies/{name}/export/cancel": onCopy(export.cancelExport),
		"POST /copies/{name}/export/folder": onCopy(export.showExportFolder),
		"GET /copies/{name}/export/{file}":  onCopy(export.serveExport),

		"GET /migrations":              migrations.showMigrations,
		"POST /migrations":             migrations.startMigration,
		"GET /migrations/{id}/delete":  onMigration(migrations.askToDelete),
		"POST /migrations/{id}/delete": onMigration(migrations.deleteMigration),
		"GET /migrations/{id}":         onMigration(redirects.showMigration),
		"POST /migrations/{id}/match":  onMigration(redirects.matchAgain),
		"POST /migrations/{id}/cancel": onMigration(redirects.cancelTask),
		"POST /migrations/{id}/open":   onMigration(redirects.prepareReview),
		"GET /migrations/{id}/review":  onMigration(redirects.showReview),
		"POST /migrations/{id}/review": onMigration(redirects.saveReview),
		"GET /migrations/{id}/rules":   onMigration(redirects.serveRules),
		"POST /migrations/{id}/check":  onMigration(redirects.startCheck),

		"GET /": func(http.ResponseWriter, *http.Request) error { return notFound("there is no such page") },
	}
}

// seeOther ends a POST, so that a reload does not repeat it.
func seeOther(w http.ResponseWriter, location string) error {
	w.Header().Set("Location", location)
	w.WriteHeader(http.StatusSeeOther)
	return nil
}

// refusal is an error that is no failure of the application.
type refusal struct {
	error
	status int
}

func notFound(text string) error { return refusal{errors.New(text), http.StatusNotFound} }
func refuse(err error) error     { return refusal{err, http.StatusUnprocessableEntity} }
