package tracefile

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

const readBytes = 64 << 10

var (
	errCut      = errors.New("the JSON object that starts here is cut off")
	errOpenList = errors.New("the file ends before its JSON array does")
	errNotJSON  = errors.New("not a JSON object")
	utf8BOM     = []byte("\ufeff")
)

// splitter cuts text into its outermost JSON objects. The brackets and commas of an outer array count as
// space, so JSON lines, pretty documents, arrays and console output are all one case, and all stream.
type splitter struct {
	r        io.Reader
	err      error // from r
	buf      []byte
	pos      int // of the first byte in buf that is not yet used up
	line     int
	indent   int // of the current line
	maxBytes int
}

func splitText(r io.Reader, maxBytes int, emit func(document) bool) error {
	s := &splitter{r: r, line: 1, maxBytes: maxBytes}
	s.indent = s.indentAt(0)
	inList, hasObjects := false, false
	for s.has(0) {
		var doc document
		switch c := s.buf[s.pos]; {
		case c == '\n':
			s.nextLine(1)
			continue
		case c == ' ' || c == '\t' || c == '\r' || c == ',' || c == ']':
			inList = inList && c != ']'
			s.pos++
			continue
		case c == '[' && s.opensList():
			inList = true
			s.pos++
			continue
		case c == utf8BOM[0] && s.has(2) && bytes.HasPrefix(s.buf[s.pos:], utf8BOM): // files joined with cat
			s.pos += len(utf8BOM)
			continue
		case c == '{':
			doc, hasObjects = s.object(), true
		default:
			doc = s.text()
		}
		if doc.err != nil {
			inList = false // One message is enough for a file that is cut inside an array.
		}
		if errors.Is(doc.err, errCut) && !s.has(0) && !errors.Is(s.err, io.EOF) {
			break // The read error is the cause.
		}
		if !emit(doc) {
			return nil
		}
	}
	if !errors.Is(s.err, io.EOF) {
		return s.err
	}
	if inList && hasObjects {
		emit(document{line: s.line, err: errOpenList})
	}
	return nil
}

// has reads on until the byte at offset from pos is in the buffer. Offsets from pos stay valid; indexes do not.
func (s *splitter) has(offset int) bool {
	for s.pos+offset >= len(s.buf) {
		if s.err != nil {
			return false
		}
		if cap(s.buf)-len(s.buf) < readBytes {
			s.buf, s.pos = s.buf[:copy(s.buf, s.buf[s.pos:])], 0
			s.buf = slices.Grow(s.buf, max(len(s.buf)/2, 2*readBytes))
		}
		var n int
		n, s.err = s.r.Read(s.buf[len(s.buf):cap(s.buf)])
		s.buf = s.buf[:len(s.buf)+n]
	}
	return true
}

func (s *splitter) nextLine(offset int) {
	s.pos += offset
	s.line++
	s.indent = s.indentAt(0)
}

func (s *splitter) indentAt(offset int) int {
	n := 0
	for n < readBytes && s.has(offset+n) && (s.buf[s.pos+offset+n] == ' ' || s.buf[s.pos+offset+n] == '\t') {
		n++
	}
	return n
}

// opensList tells an array of objects from a line such as "[INFO] ready".
func (s *splitter) opensList() bool {
	next := 1 + s.indentAt(1)
	return !s.has(next) || bytes.IndexByte([]byte("{[]\r\n"), s.buf[s.pos+next]) >= 0
}

// startsObject reports whether the line at offset opens an object no deeper than the given indent.
func (s *splitter) startsObject(offset, indent int) bool {
	n := s.indentAt(offset)
	return n <= indent && s.has(offset+n) && s.buf[s.pos+offset+n] == '{'
}

// segment returns the buffered bytes from offset to the end of their line, and whether the end is among them.
func (s *splitter) segment(offset int) (segment []byte, ends bool) {
	segment, _, ends = bytes.Cut(s.buf[s.pos+offset:], []byte{'\n'})
	return segment, ends
}

// skipLine stops before the line's newline.
func (s *splitter) skipLine() {
	for ends := false; !ends && s.has(0); {
		var segment []byte
		segment, ends = s.segment(0)
		s.pos += len(segment)
	}
}

// text takes a line that is not JSON. A brace at its end is left: a program may print without a newline.
func (s *splitter) text() document {
	s.has(sniffBytes)
	segment, ends := s.segment(0)
	doc := document{line: s.line, err: errNotJSON, stray: !mentionsSpans(segment)}
	if before, ok := bytes.CutSuffix(bytes.TrimRight(segment, jsonSpace), []byte{'{'}); ok && ends {
		s.pos += len(before)
	} else {
		s.skipLine()
	}
	return doc
}

// object takes the object at pos. If that is broken, it moves to where the next one is likely to start.
func (s *splitter) object() document {
	var (
		scan          nesting
		size, lines   int
		resume, after int // the last inner line that could start a document, and the count of lines before it
	)
	doc := document{line: s.line, err: errCut}
	for s.has(size) {
		segment, ends := s.segment(size)
		size = scan.advance(s.buf[s.pos:s.pos+size+len(segment)], size)
		if scan.depth > MaxDepth {
			doc.err = errTooDeep
			break
		}
		if size > s.maxBytes {
			doc.err = errTooLarge
			break
		}
		if scan.depth == 0 {
			doc.data, doc.err = bytes.Clone(s.buf[s.pos:s.pos+size]), nil
			s.pos += size
			s.line += lines
			return doc
		}
		if !ends {
			continue
		}
		if scan.inString {
			break
		}
		if s.startsObject(size+1, s.indent) {
			if scan.last != '[' && scan.last != ',' && scan.last != ':' {
				break
			}
			resume, after = size, lines
		}
		size++
		lines++
	}

	if resume > 0 { // A cut line took the next one for its own missing value.
		size, lines = resume, after
	}
	cutByEOF := lines > 0 && !s.has(size+1)
	doc.stray = errors.Is(doc.err, errCut) && !cutByEOF && !mentionsSpans(s.buf[s.pos:s.pos+size])
	s.pos += size
	s.line += lines
	s.skipLine()
	for lines > 0 && !doc.stray && s.has(0) && !s.startsObject(1, s.indent) {
		s.pos++
		s.line++
		s.skipLine()
	}
	return doc
}
