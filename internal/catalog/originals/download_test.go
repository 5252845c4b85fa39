package originals

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/mirror/mirror/internal/testkit/testsite"
	"github.com/mirror/mirror/internal/web/weburl"
)

const filmURL = "https://site.test/a.mp4"

var filmNote = DownloadNote{Validator: `"v1"`, MediaType: "video/mp4"}

// receive resumes a download, writes the content up to end, and returns where it has resumed.
func receive(t *testing.T, d *Download, content []byte, end int) int64 {
	offset, note := d.Partial()
	testsite.Equal(t, "has the note", note == filmNote, offset > 0)
	testsite.Must(t, d.Begin(offset, 0, filmNote, false))
	for chunk := range slices.Chunk(content[offset:end], 256<<10) {
		_, err := d.Write(chunk)
		testsite.Must(t, err)
	}
	return offset
}

func zeroByteAt(offset int64) func(path string) error {
	return func(path string) error {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		data[offset] = 0
		return os.WriteFile(path, data, 0o600)
	}
}

func TestADownloadResumesOnlyFromBytesThatAreRight(t *testing.T) {
	const mib, received = 1 << 20, 3<<20 + 1000
	content := make([]byte, 4*mib)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range content {
		content[i] = byte(1 + random.IntN(255))
	}
	noteWith := func(text string) func(string) error {
		return func(path string) error { return os.WriteFile(path+noteExtension, []byte(text), 0o600) }
	}
	for name, c := range map[string]struct {
		harm       func(path string) error
		resumeFrom int64
	}{
		"untouched":                  {func(string) error { return nil }, received},
		"read-only":                  {func(path string) error { return os.Chmod(path, 0o444) }, received},
		"longer than its note says":  {func(path string) error { return os.Truncate(path, 5*mib) }, received},
		"cut short":                  {func(path string) error { return os.Truncate(path, 2*mib+5) }, 2 * mib},
		"a bad tail":                 {zeroByteAt(received - 1), 3 * mib},
		"a hole in the middle":       {zeroByteAt(mib + 5), mib},
		"a bad start":                {zeroByteAt(0), 0},
		"missing":                    {os.Remove, 0},
		"a note without checkpoints": {noteWith("\"v1\"\nvideo/mp4\n"), 0},
		"a note of zeros":            {noteWith("\x00\x00\x00"), 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := NewStore(t.TempDir())
			d := s.NewDownload(filmURL)
			receive(t, d, content, received)
			d.Close()
			testsite.Must(t, c.harm(d.path()))

			d = s.NewDownload(filmURL)
			testsite.Equal(t, "resumed from", receive(t, d, content, received+500), c.resumeFrom)
			testsite.Equal(t, "the next attempt resumed from", receive(t, d, content, len(content)), received+500)
			o, err := d.Finish(false)
			testsite.Must(t, err)
			testsite.Equal(t, "hash", o.SHA256, sha256.Sum256(content))
			stored, err := s.Read(Body{SHA256: o.SHA256, Size: o.Size})
			testsite.Must(t, err)
			testsite.Equal(t, "the object is right", bytes.Equal(stored, content), true)
			testsite.Equal(t, "partials", s.HasPartials(), false)
		})
	}
}

func FuzzNote(f *testing.F) {
	content := []byte("the bytes of a partial file")
	hash := sha256.New()
	hash.Write(content[:9])
	f.Add("v\ntype\n" + checkpointLine(9, hash) + "12 00\n")
	path := f.TempDir() + "/partial"
	testsite.Must(f, os.WriteFile(path, content, 0o600))
	f.Fuzz(func(t *testing.T, note string) {
		testsite.Must(t, os.WriteFile(path+noteExtension, []byte(note), 0o600))
		_, good := lastGoodCheckpoint(path)
		if good.size == 0 {
			return
		}
		want := sha256.Sum256(content[:good.size])
		testsite.Equal(t, "the hash fits the file", bytes.Equal(good.hash.Sum(nil), want[:]), true)
		testsite.Equal(t, "the checkpoint ends a line", note[good.noteSize-1], '\n')
	})
}

// A reader of the first download's object must never find it missing because the second takes its place.
func TestEqualDownloadsThatEndTogetherMakeOneObject(t *testing.T) {
	store, content := NewStore(t.TempDir()), make([]byte, 4<<20)
	object := store.ObjectPath(Body{SHA256: sha256.Sum256(content), Size: int64(len(content))})
	downloads := make([]*Download, 8)
	for i := range downloads {
		downloads[i] = store.NewDownload(weburl.URL(fmt.Sprint(filmURL, "?v=", i)))
		receive(t, downloads[i], content, len(content))
	}
	seen := make([]os.FileInfo, len(downloads))
	var workers sync.WaitGroup
	for i, d := range downloads {
		workers.Go(func() {
			_, err := d.Finish(false)
			testsite.Equal(t, "the error of the download", err, nil)
			seen[i], err = os.Stat(object)
			testsite.Equal(t, "the error of its reader", err, nil)
		})
	}
	workers.Wait()
	for _, file := range seen {
		testsite.Equal(t, "the object has stayed in place", os.SameFile(file, seen[0]), true)
	}
}
