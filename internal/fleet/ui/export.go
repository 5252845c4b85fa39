package ui

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mirror/mirror/internal/archive/export"
	"github.com/mirror/mirror/internal/catalog"
	"github.com/mirror/mirror/internal/fleet/ui/jobs"
	"github.com/mirror/mirror/internal/fleet/ui/shelf"
	"github.com/mirror/mirror/internal/fleet/ui/tasks"
	"github.com/mirror/mirror/internal/output/terminal"
	"github.com/mirror/mirror/internal/web/weburl"
)

// archives are the formats that make one file.
var archives = []export.Format{export.ZIP, export.WACZ, export.WARC}

func copySubject(name string) string { return "copies/" + name }

// exportScreen writes a copy as an archive, as Markdown, or as a site for a host.
type exportScreen struct {
	*pages
	shelf *shelf.Shelf
	jobs  *jobs.Runner
	tasks *tasks.Board
}

type exportView struct {
	entryView
	Task  taskView
	Hosts []choice
	// Folder is where the exports go.
	Folder string
}

func (s *exportScreen) showExport(w http.ResponseWriter, _ *http.Request, e *entry) error {
	page := s.link("copies", e.Name, "export")
	v := exportView{entryView: newEntryView(e, "export"), Hosts: publishingHosts(), Folder: s.shelf.ExportsPath(e.Name)}
	v.Task = taskView{s.tasks.Last(copySubject(e.Name)), page + "/cancel", page + "/folder", page + "/"}
	v.Task.follow(&v.frame)
	return s.show(w, http.StatusOK, "export", v)
}

// startOnCopy starts a task that writes into the copy's folder of exports. An update that becomes due meanwhile
// waits, or the export would mix the files of two runs.
func (s *exportScreen) startOnCopy(w http.ResponseWriter, e *entry, title string, work tasks.Work) error {
	if e.IsBusy() {
		return refuse(jobs.ErrBusy)
	}
	if err := os.MkdirAll(s.shelf.ExportsPath(e.Name), 0o777); err != nil {
		return err
	}
	s.tasks.Start(copySubject(e.Name), title, func(ctx context.Context, progress func(int, int)) (tasks.Report, error) {
		release, err := s.jobs.Reserve(ctx, e.Name)
		if err != nil {
			return tasks.Report{}, err
		}
		defer release()
		removeHalfWritten(s.shelf.ExportsPath(e.Name))
		return work(ctx, progress)
	})
	return seeOther(w, s.link("copies", e.Name, "export"))
}

// removeHalfWritten removes the hidden file that package outfile leaves after a crash. It may be as large as the copy.
func removeHalfWritten(dir string) {
	names, _ := fs.Glob(os.DirFS(dir), ".mirror-*.tmp") // The pattern is well-formed.
	for _, name := range names {
		os.Remove(filepath.Join(dir, name))
	}
}

func (s *exportScreen) startExport(w http.ResponseWriter, r *http.Request, e *entry) error {
	format := export.Format(r.PostFormValue("format"))
	if !slices.Contains(archives, format) {
		return refuse(errors.New("choose one of the formats"))
	}
	file := filepath.Join(s.shelf.ExportsPath(e.Name), e.Name+string(format))
	work := func(ctx context.Context, progress func(done, total int)) (tasks.Report, error) {
		return writeArchive(ctx, e.Copy.Dir, file, progress)
	}
	return s.startOnCopy(w, e, "Writing "+filepath.Base(file), work)
}

// losses collects what an export leaves out, from any goroutine.
type losses struct {
	mu    sync.Mutex
	lines []string
}

func (l *losses) add(url string, why error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, terminal.Line("Left out "+url+": "+why.Error()))
}

func writeArchive(ctx context.Context, dir, file string, progress func(done, total int)) (_ tasks.Report, err error) {
	run, item := 0, "response"
	if strings.HasSuffix(file, string(export.ZIP)) {
		item = "file"
		if run, err = catalog.TreeRun(dir); err != nil {
			return tasks.Report{}, err
		}
	}
	current, err := catalog.OpenView(dir, run)
	if err != nil {
		return tasks.Report{}, err
	}
	defer current.Close()
	var lost losses
	result, err := export.Export(ctx, current, file, export.Options{
		OnProgress: func(done, total int64) { progress(int(done>>10), int(total>>10)) },
		OnLost:     func(u weburl.URL, why error) { lost.add(string(u), why) },
	})
	name := filepath.Base(file)
	return tasks.Report{
		Headline: name + " is ready", Download: name, Faults: lost.lines, HasFaults: result.Lost > 0,
		Lines: []string{fmt.Sprintf("It holds %s, %s.", terminal.Count(result.Items, item), terminal.Size(result.Size))},
	}, err
}

func (s *exportScreen) cancelExport(w http.ResponseWriter, _ *http.Request, e *entry) error {
	s.tasks.Cancel(copySubject(e.Name))
	return seeOther(w, s.link("copies", e.Name, "export"))
}

func (s *exportScreen) showExportFolder(w http.ResponseWriter, _ *http.Request, e *entry) error {
	if err := showFolder(s.shelf.ExportsPath(e.Name)); err != nil {
		return err
	}
	return seeOther(w, s.link("copies", e.Name, "export"))
}

// serveExport serves only the archives, and never a page that would run on this origin.
func (s *exportScreen) serveExport(w http.ResponseWriter, r *http.Request, e *entry) error {
	name := r.PathValue("file")
	if !slices.ContainsFunc(archives, func(format export.Format) bool { return name == e.Name+string(format) }) {
		return notFound("there is no such export")
	}
	file := filepath.Join(s.shelf.ExportsPath(e.Name), name)
	if _, err := os.Stat(file); err != nil {
		return notFound(name + " is no longer in its folder. Export the copy again")
	}
	offerAsFile(w, name)
	http.ServeFile(w, r, file)
	return nil
}

func offerAsFile(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}
