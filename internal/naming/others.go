package naming

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/mirror/mirror/internal/catalog"
)

// others finds what people have put into a copy's folder, so that new names keep clear of it.
type others struct {
	dir string
	// own holds the hashes of the files that the next build removes, and of their folders.
	own map[int64]bool
}

// findOthers returns nil until a first run has finished. A power cut in that one
// leaves drafts that the catalog has lost, and that would pass for someone's files.
func findOthers(w *catalog.Writer) (*others, error) {
	if frozen, err := w.NamesFrozen(); !frozen || err != nil {
		return nil, err
	}
	o := &others{dir: w.Dir, own: map[int64]bool{foldHash(Entry): true}}
	for name, err := range w.Leftovers() {
		if err != nil {
			return nil, err
		}
		for ; name != "." && name != "/"; name = path.Dir(name) {
			o.own[foldHash(name)] = true
		}
	}
	return o, nil
}

// at returns what stands at a name that no URL has claimed, or nil.
func (o *others) at(name string) fs.FileInfo {
	if o == nil || o.own[foldHash(name)] {
		return nil
	}
	info, _ := os.Lstat(filepath.Join(o.dir, name)) // the build reports a folder that cannot be read
	return info
}
