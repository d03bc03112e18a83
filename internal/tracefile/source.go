package tracefile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	unknownSize = -1
	sniffBytes  = 4096
	// A browser or an archiver may compress what was compressed already; a file that unpacks to itself must end.
	maxCompressionLayers = 3
)

// Files of these kinds may quote traces, but do not hold them.
var ignoredExtensions = strings.Fields(`.md .rst .html .css .svg .png .jpg .jpeg .gif .pdf .docx .xlsx .csv .yaml .yml .toml
	.go .py .pyc .ipynb .js .mjs .ts .sh .db`)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
)

// source is one input: a file, a stream, or a path that could not be listed.
type source struct {
	name   string
	reader io.Reader // nil for a file
	size   int64
	err    error
	// A file found in a folder need not hold traces, but the folder, which follows its files, must.
	found, folder bool
	// maxBytes, if set, bounds the content once it is unpacked.
	maxBytes int64
}

func listSources(paths []string, stdin io.Reader) []source {
	var sources []source
	for _, path := range paths {
		if path == "-" {
			src := source{name: "standard input", reader: stdin, size: unknownSize}
			if stdin == nil {
				src.err = errors.New("not available here")
			}
			sources = append(sources, src)
			continue
		}
		switch info, err := os.Stat(path); {
		case err != nil:
			sources = append(sources, source{name: path, err: err})
		case info.IsDir():
			sources = append(appendFolder(sources, path), source{name: path, folder: true})
		case info.Mode().IsRegular():
			sources = append(sources, source{name: path, size: info.Size()})
		default:
			sources = append(sources, source{name: path, size: unknownSize})
		}
	}
	return sources
}

// appendFolder follows links to files but not to folders, which could form a cycle.
func appendFolder(sources []source, dir string) []source {
	entries, err := os.ReadDir(dir)
	if err != nil {
		sources = append(sources, source{name: dir, err: err, found: true})
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			sources = appendFolder(sources, path)
		case !slices.Contains(ignoredExtensions, strings.ToLower(filepath.Ext(path))):
			if info, err := os.Stat(path); err != nil {
				sources = append(sources, source{name: path, err: err, found: true})
			} else if info.Mode().IsRegular() {
				sources = append(sources, source{name: path, size: info.Size(), found: true})
			}
		}
	}
	return sources
}

// split cuts the source into documents until emit returns false, and adds the bytes it takes to done.
func (s source) split(done *int64, emit func(document) bool) error {
	if s.err != nil || s.folder {
		return withoutPath(s.err)
	}
	r := s.reader
	if r == nil {
		file, err := os.Open(s.name)
		if err != nil {
			return withoutPath(err)
		}
		defer file.Close()
		r = file
	}
	return withoutPath(s.splitStream(countingReader{r, done}, maxCompressionLayers, emit))
}

func (s source) splitStream(r io.Reader, layers int, emit func(document) bool) error {
	if s.maxBytes > 0 {
		r = http.MaxBytesReader(nil, io.NopCloser(r), s.maxBytes)
	}
	in := bufio.NewReaderSize(&stickyReader{r: r}, 64<<10)
	head, _ := in.Peek(sniffBytes) // An error comes again when the bytes before it are used up.
	switch {
	case layers > 0 && bytes.HasPrefix(head, gzipMagic):
		unpacked, err := gzip.NewReader(in)
		if err != nil {
			return err
		}
		return s.splitStream(unpacked, layers-1, emit)
	case layers > 0 && bytes.HasPrefix(head, zstdMagic):
		unpacked, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(MaxDocumentBytes))
		if err != nil {
			return err
		}
		defer unpacked.Close()
		return s.splitStream(unpacked, layers-1, emit)
	case isArchive(head):
		return errors.New("this is an archive; unpack it and name the folder")
	case isLengthPrefixed(head):
		return splitLengthPrefixed(in, emit)
	case isProtobuf(head):
		return splitProtobuf(in, emit)
	default:
		return splitText(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), MaxDocumentBytes, emit)
	}
}

// isArchive recognises zip, xz, 7z, bzip2 and tar, so that one in a folder is not passed over in silence.
func isArchive(head []byte) bool {
	at := func(offset int, magic string) bool {
		return bytes.HasPrefix(head[min(offset, len(head)):], []byte(magic))
	}
	return at(0, "PK\x03\x04") || at(0, "\xfd7zXZ") || at(0, "7z\xbc\xaf") || at(0, "BZh") && at(4, "1AY&SY") || at(256, "\x00ustar")
}

// withoutPath drops the path from a file system error, since Error names the file.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

type countingReader struct {
	r     io.Reader
	count *int64
}

func (c countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	*c.count += int64(n)
	return n, err
}

// stickyReader repeats its first error, which bufio.Reader.Peek would otherwise swallow.
type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}
