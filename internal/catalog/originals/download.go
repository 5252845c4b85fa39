package originals

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mirror/mirror/internal/web/weburl"
)

const (
	// A body that is larger than maxPacked gets a file of its own, unless it is to be parsed.
	maxPacked = 1 << 20
	// MaxParsed is the size of the largest body that is held in memory.
	MaxParsed = 64 << 20
)

// ErrTooLargeToParse ends a download that must fit into memory.
var ErrTooLargeToParse = errors.New("larger than 64 MiB, the limit for what mirror parses")

// Download receives one body. It keeps the body in memory while it is small, and then in a partial
// file from which a later attempt or a later invocation can resume. Any goroutine may use one.
type Download struct {
	store  *Store
	url    weburl.URL
	note   DownloadNote
	parsed bool

	data    []byte
	partial *partialFile // not nil once the body has outgrown the memory
	resume  checkpoint   // what Partial has found
}

// DownloadNote describes the response whose body a partial file holds.
type DownloadNote struct{ Validator, MediaType string }

// NewDownload prepares for the body of a URL. It touches no file yet.
func (s *Store) NewDownload(u weburl.URL) *Download { return &Download{store: s, url: u} }

// HasPartials reports whether an earlier invocation left unfinished downloads.
func (s *Store) HasPartials() bool {
	entries, _ := os.ReadDir(filepath.Join(s.folder, partialFolder))
	return len(entries) > 0
}

// DropPartials removes the unfinished downloads. Only the copy's writer may call it.
func (s *Store) DropPartials() error { return os.RemoveAll(filepath.Join(s.folder, partialFolder)) }

func (d *Download) path() string {
	name := sha256.Sum256([]byte(d.url))
	return filepath.Join(d.store.folder, partialFolder, fmt.Sprintf("%x", name[:16]))
}

// OnDisk reports whether the body has outgrown the memory.
func (d *Download) OnDisk() bool { return d.partial != nil }

// Partial returns how many bytes of the body lie on the disk and have proved to be right.
func (d *Download) Partial() (int64, DownloadNote) {
	if d.partial != nil {
		_ = d.partial.addCheckpoint() // without it, the download resumes from an earlier one
	}
	var note DownloadNote
	note, d.resume = lastGoodCheckpoint(d.path())
	if d.resume.size == 0 {
		return 0, DownloadNote{}
	}
	return d.resume.size, note
}

// Begin prepares for the body from offset on, which is either 0 or what Partial has returned.
// The expected size is 0 if it is unknown. A body that is to be parsed stays in memory.
func (d *Download) Begin(offset, expected int64, note DownloadNote, parsed bool) (err error) {
	d.Close()
	resume := d.resume
	d.resume = checkpoint{}
	d.note, d.data = note, nil
	d.parsed = parsed && offset == 0
	switch offset {
	case 0:
		if expected <= maxPacked || parsed {
			d.data = make([]byte, 0, min(expected, 8*maxPacked))
		}
		return nil
	case resume.size:
		d.partial, err = resumePartial(d.path(), resume)
		return err
	}
	return fmt.Errorf("the download cannot resume at byte %d, because %d bytes of it are on the disk", offset, resume.size)
}

func (d *Download) Write(p []byte) (int, error) {
	if d.partial != nil {
		return d.partial.Write(p)
	}
	size := len(d.data) + len(p)
	if d.parsed && size > MaxParsed {
		return 0, ErrTooLargeToParse
	}
	if d.parsed || size <= maxPacked {
		d.data = append(d.data, p...)
		return len(p), nil
	}
	if err := d.moveToDisk(); err != nil {
		return 0, err
	}
	return d.partial.Write(p)
}

func (d *Download) moveToDisk() (err error) {
	d.partial, err = createPartial(d.path(), d.note)
	if err != nil {
		return err
	}
	_, err = d.partial.Write(d.data)
	d.data = nil
	return err
}

// Finish returns the whole body. By then, a large one is durable in its final place.
func (d *Download) Finish(compress bool) (*Original, error) {
	if d.partial == nil {
		return Prepare(d.data, compress), nil
	}
	defer d.Discard()
	o := &Original{Size: d.partial.size}
	d.partial.hash.Sum(o.SHA256[:0])
	body := Body{SHA256: o.SHA256, Size: o.Size}
	placing := &d.store.placing[o.SHA256[0]]
	placing.Lock()
	defer placing.Unlock()
	if d.store.Intact(body) {
		return o, nil
	}
	if err := d.partial.moveTo(d.store.ObjectPath(body)); err != nil {
		return nil, err
	}
	return o, nil
}

// Close keeps what has arrived so far.
func (d *Download) Close() {
	if d.partial != nil {
		d.partial.close()
		d.partial = nil
	}
}

// Discard drops what has arrived so far.
func (d *Download) Discard() {
	d.Close()
	os.Remove(d.path() + noteExtension)
	os.Remove(d.path())
}
