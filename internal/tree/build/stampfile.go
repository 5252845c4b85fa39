package build

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/mirror/mirror/internal/catalog"
)

const stampsName = "tree.stamps"

// The file of stamps has a header, a record for each URL, and a checksum of all that.
// The header holds the numbers of the program and of the build.
const (
	headerSize = 16
	recordSize = 12
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// stamps holds the stamps of the files as they are on the disk, by URL. Their
// file exists only while the tree is whole: without it, a build checks all bytes.
type stamps struct {
	mu    sync.Mutex
	files catalog.ByURL[fileState]
	// hasChecksums says that the checksums have come from the file of stamps.
	hasChecksums bool
}

// fileState is what the stamps know of one file.
type fileState struct {
	// sized is the stamp mixed with the file's size, which a power cut or an edit changes.
	sized stamp
	// checksum is the CRC-32C of the file's content, or 0 where that is not known.
	checksum uint32
	// freshSize is the size of a file that this process has written or compared. Otherwise it is 0.
	freshSize uint32
}

// isFresh reports whether this process has already given the file a stamp, so that the disk need not be asked.
func (f fileState) isFresh(want stamp) bool {
	return f.freshSize != 0 && f.sized == want.with(uint64(f.freshSize))
}

// takeStamps reads the stamps, and removes their file.
func takeStamps(c *catalog.Catalog) (*stamps, error) {
	data, _ := os.ReadFile(c.Path(stampsName))
	if err := os.Remove(c.Path(stampsName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	buildID, err := c.BuildID()
	return decodeStamps(data, buildID), err
}

// thisProgram returns a number that changes when the running program is replaced, or 0 if it cannot be found.
var thisProgram = sync.OnceValue(func() uint64 {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return uint64(stamp(info.Size()).with(uint64(info.ModTime().UnixNano())))
})

// HasOwnStamps reports whether the copy has stamps, and whether this catalog's last build has written them.
func HasOwnStamps(c *catalog.Catalog) (bool, error) {
	data, _ := os.ReadFile(c.Path(stampsName))
	buildID, err := c.BuildID()
	return areStampsOf(data, buildID), err
}

// areStampsOf reports whether the data ends in its own checksum, and comes from the build with this number.
func areStampsOf(data []byte, buildID int64) bool {
	end := len(data) - crc32.Size
	hasShape := end >= headerSize && (end-headerSize)%recordSize == 0
	if !hasShape || crc32.Checksum(data[:end], castagnoli) != binary.LittleEndian.Uint32(data[end:]) {
		return false
	}
	return int64(binary.LittleEndian.Uint64(data[8:])) == buildID
}

// decodeStamps returns no stamps unless they come from the catalog's last build.
// The ids in another catalog mean other captures.
func decodeStamps(data []byte, buildID int64) *stamps {
	s := &stamps{}
	if !areStampsOf(data, buildID) {
		return s
	}
	for record := range slices.Chunk(data[headerSize:len(data)-crc32.Size], recordSize) {
		file := s.files.At(catalog.URLID(s.files.Len()))
		file.sized = stamp(binary.LittleEndian.Uint64(record))
		file.checksum = binary.LittleEndian.Uint32(record[8:])
	}
	s.hasChecksums = s.files.Len() > 0
	// Another program may write other bytes for the same stamp.
	if program := binary.LittleEndian.Uint64(data); program == 0 || program != thisProgram() {
		s.forgetChecksums()
	}
	return s
}

func (s *stamps) save(c *catalog.Catalog) error {
	buildID, err := c.BuildID()
	if err != nil {
		return err
	}
	data := make([]byte, 0, headerSize+recordSize*s.files.Len()+crc32.Size)
	data = binary.LittleEndian.AppendUint64(data, thisProgram())
	data = binary.LittleEndian.AppendUint64(data, uint64(buildID))
	for _, file := range s.files.All() {
		data = binary.LittleEndian.AppendUint64(data, uint64(file.sized))
		data = binary.LittleEndian.AppendUint32(data, file.checksum)
	}
	data = binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
	return os.WriteFile(c.Path(stampsName), data, 0o666)
}

// set records a file that has just been written or compared.
func (s *stamps) set(id catalog.URLID, built stamp, size int64, checksum uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file := fileState{sized: built.with(uint64(size)), checksum: checksum}
	if size <= math.MaxUint32 {
		file.freshSize = uint32(size)
	}
	*s.files.At(id) = file
}

func (s *stamps) setContent(id catalog.URLID, built stamp, content []byte) {
	s.set(id, built, int64(len(content)), crc32.Checksum(content, castagnoli))
}

// forgetChecksums makes a thorough build derive each file again.
func (s *stamps) forgetChecksums() {
	s.hasChecksums = false
	for _, file := range s.files.All() {
		file.checksum = 0
	}
}

func (s *stamps) forgetBetween(after, before catalog.URLID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := after + 1; id < before && int(id) < s.files.Len(); id++ {
		*s.files.At(id) = fileState{}
	}
}

func (s *stamps) get(id catalog.URLID) fileState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.files.Get(id)
}
