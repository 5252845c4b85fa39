// Package originals keeps the bodies that servers sent. Small ones are records in pack files,
// large ones are files of their own, and unfinished downloads wait in partial files.
//
// The package knows nothing of URLs or runs. The catalog's database says where each original lies.
package originals

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

const (
	packFolder    = "packs"
	objectFolder  = "objects"
	partialFolder = "partial"
)

// ID numbers the originals. 0 is the empty body of a redirect or a 304.
type ID uint32

// Body identifies an original, and says where it lies.
type Body struct {
	ID     ID
	SHA256 [sha256.Size]byte
	Size   int64
	Place  Place
}

// Place is where a record lies in a pack. An original in a file of its own has the zero Place.
type Place struct {
	Pack          int
	Start, Length int64
}

// Errors about an original wrap one of these.
var (
	ErrMissing = errors.New("the original is missing")
	ErrDamaged = errors.New("the original is damaged")
)

// Lost reports whether err says that an original is missing or damaged.
func Lost(err error) bool { return errors.Is(err, ErrMissing) || errors.Is(err, ErrDamaged) }

// asLost turns the error of a file that is missing or too short into ErrMissing or ErrDamaged.
func asLost(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ErrMissing
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return ErrDamaged
	}
	return err
}

// Store reads the originals of one copy. It is safe for concurrent use.
type Store struct {
	folder string

	mu    sync.Mutex
	packs map[int]*os.File // the packs that have been opened, by number

	// placing holds a lock for each first byte of an object's hash. Of two equal downloads that end together, the second
	// would otherwise replace the first one's object while that is being read.
	placing [256]sync.Mutex
}

// NewStore returns the store in a copy's .mirror folder. It opens no file yet.
func NewStore(folder string) *Store { return &Store{folder: folder, packs: map[int]*os.File{}} }

// ExistIn reports whether a copy's .mirror folder holds any original.
func ExistIn(folder string) bool {
	survey, _ := NewStore(folder).Survey(End{})
	objects, _ := fs.Glob(os.DirFS(folder), objectFolder+"/*/*")
	return survey.Surplus > 0 || len(objects) > 0
}

// Close releases the packs.
func (s *Store) Close() (err error) {
	for _, file := range s.packs {
		err = errors.Join(err, file.Close())
	}
	return err
}

// ObjectPath returns the file that holds a large original, or "" for one in a pack.
func (s *Store) ObjectPath(b Body) string {
	if b.Place.Pack != 0 || b.Size == 0 {
		return ""
	}
	name := hex.EncodeToString(b.SHA256[:])
	return filepath.Join(s.folder, objectFolder, name[:2], name)
}

// Read returns a whole original. Use Stream for one that may be large.
func (s *Store) Read(b Body) ([]byte, error) {
	if b.Size == 0 {
		return []byte{}, nil
	}
	if path := s.ObjectPath(b); path != "" {
		data, err := os.ReadFile(path)
		if err == nil && sha256.Sum256(data) != b.SHA256 {
			return nil, ErrDamaged
		}
		return data, asLost(err)
	}
	record, err := s.readRecord(b.Place)
	if err != nil {
		return nil, asLost(err)
	}
	data, ok := decodeRecord(record, b.Size)
	if !ok {
		return nil, ErrDamaged
	}
	return data, nil
}

// Stream opens an original of any size.
func (s *Store) Stream(b Body) (io.ReadSeekCloser, error) {
	path := s.ObjectPath(b)
	if path == "" {
		data, err := s.Read(b)
		return memoryFile{bytes.NewReader(data)}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, asLost(err)
	}
	if info, err := file.Stat(); err != nil || info.Size() != b.Size {
		file.Close()
		return nil, ErrDamaged
	}
	return file, nil
}

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

// Verify checks an original against its hash.
func (s *Store) Verify(b Body) error {
	original, err := s.Stream(b)
	if err != nil {
		return err
	}
	defer original.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, original); err != nil {
		return err
	}
	hasHash := b.ID != 0 || b.Size != 0
	if hasHash && !bytes.Equal(hash.Sum(nil), b.SHA256[:]) {
		return ErrDamaged
	}
	return nil
}

// Intact is a quicker Verify, which trusts the checksum of a pack's record.
func (s *Store) Intact(b Body) bool {
	if b.Place.Pack == 0 {
		return s.Verify(b) == nil
	}
	record, err := s.readRecord(b.Place)
	_, ok := recordPayload(record)
	return err == nil && ok
}

func (s *Store) readRecord(place Place) ([]byte, error) {
	file, err := s.openPack(place.Pack)
	if err != nil {
		return nil, err
	}
	if place.Length < 0 || place.Length > maxRecord {
		return nil, ErrDamaged
	}
	record := make([]byte, place.Length)
	_, err = file.ReadAt(record, place.Start)
	return record, err
}

func (s *Store) openPack(number int) (*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if file := s.packs[number]; file != nil {
		return file, nil
	}
	file, err := os.Open(s.packPath(number))
	if err != nil {
		return nil, err
	}
	s.packs[number] = file
	return file, nil
}

// syncFolder makes a new file's name durable, on the systems that need and allow it.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}

// Present reports whether the file that holds an original is there, and is long enough to hold it.
func (s *Store) Present(b Body) bool {
	if b.Size == 0 {
		return true
	}
	path, end := s.ObjectPath(b), b.Size
	if path == "" {
		path, end = s.packPath(b.Place.Pack), b.Place.Start+b.Place.Length
	}
	info, err := os.Stat(path)
	return err == nil && info.Size() >= end
}
