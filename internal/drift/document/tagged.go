package document

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

var (
	// tagStyles each match a line. The last group is its text, and the others together its tag. A file has the first style
	// that fits it, since in the usual one a line such as "1999 was" continues the line above.
	tagStyles = []*regexp.Regexp{
		// "Title: x", "Zip Code: x", "title=x", "TI  - x", "ID   x", "TEL;TYPE=work:x", "%T x", "=245  x" and "@title x"
		regexp.MustCompile(`^(?:([\pL_][\pL\d_.-]*) ?[:=]|(\p{Lu}\p{Ll}+(?: [\pL\d]+){1,2}):(?:\s|$)|([A-Z][A-Z\d-]*);[A-Z][^:]*:|[%.\\@=]([\pL\d]+)(?:\s|$)|([A-Z][A-Z\d_]*)(?:\s*-(?:\s|$)|\s|$))\s*(.*)$`),
		// ":20:x", "[TI] x" and "<TI>x"
		regexp.MustCompile(`^(?::(\w+):|\[(\pL\w*)\]|<(\pL[\w.-]*)>)\s*(\S.*)$`),
		// "title x", "245 x" and "PID|x"
		regexp.MustCompile(`^([\pL\d_][\pL\d_.-]*)[\s|]\s*([^\s{\["].*)$`),
	}
	recordEnd = regexp.MustCompile(`^(|//|\$\$+|%%|-|---+|ER\s*-?)$`)
)

// splitTag takes a line apart. The tag is "" if it has none.
func splitTag(style *regexp.Regexp, line string) (tag, text string) {
	parts := style.FindStringSubmatch(line)
	if parts == nil {
		return "", line
	}
	return strings.Join(parts[1:len(parts)-1], ""), parts[len(parts)-1]
}

// firstLines gives the whole lines at the start of a file.
func firstLines(head []byte) []string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(head)), "\n")
	return lines[:len(lines)-1]
}

// isTagged reports whether a file starts with lines that each start with a tag.
func isTagged(name string, head []byte) bool {
	isXML := bytes.HasPrefix(head, []byte("<")) && (bytes.Contains(head, []byte("</")) || bytes.Contains(head, []byte("/>")))
	if len(head) == 0 || head[0] == '{' || isXML || extension(name) == ".json" || extension(name) == ".xml" || holdsLines(name) {
		return false
	}
	return styleOf(firstLines(head)) != nil
}

// styleOf finds the style of tags that some lines have, or gives nil. Few lines may lack a tag, unless the tags recur.
// Any prose would fit the last style, so there they must recur.
func styleOf(lines []string) *regexp.Regexp {
	for i, style := range tagStyles {
		tags, tagged, others := map[string]bool{}, 0, 0
		for _, line := range lines {
			switch tag, _ := splitTag(style, line); {
			case strings.HasPrefix(line, "{"):
				return nil
			case recordEnd.MatchString(strings.TrimSpace(line)) || isSpace(line[0]):
			case tag != "":
				tags[tag] = true
				tagged++
			default:
				others++
			}
		}
		recur := tagged >= 4*len(tags) && tagged > others
		if tagged >= 2 && (recur || tagged >= 4*others && i < len(tagStyles)-1) {
			return style
		}
	}
	return nil
}

// taggedSplitter reads flat records. Each is an element named record, with a child for each of its tagged lines.
type taggedSplitter struct {
	in    *input
	style *regexp.Regexp
	// separated is true if lines of their own end the records. Otherwise a record ends where its first tag comes back.
	separated bool
	// held is the first field of the next record, which starts at heldAt.
	held   *Value
	heldAt Place
}

func newTaggedSplitter(in *input) *taggedSplitter {
	lines := firstLines(in.window)
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return &taggedSplitter{in: in, style: styleOf(lines), separated: slices.ContainsFunc(lines, func(line string) bool { return recordEnd.MatchString(strings.TrimSpace(line)) })}
}

// line reads one line, without the spaces at its end.
func (s *taggedSplitter) line() (string, error) {
	in := s.in
	if c, _ := in.peek(); c == '\n' && in.afterCR {
		in.skip()
	}
	var text []byte
	c, more := in.peek()
	if !more {
		return "", io.EOF
	}
	for ; more && c != '\n' && c != '\r'; c, more = in.peek() {
		if in.budget < 0 {
			return "", in.tooLarge()
		}
		text = append(text, c)
		in.skip()
	}
	if more {
		in.skip()
	}
	return strings.ToValidUTF8(strings.TrimRight(string(text), " \t"), "\ufffd"), in.admit(0)
}

func (s *taggedSplitter) next() (*Document, error) {
	s.in.startDocument()
	fields, start, err := s.fields()
	if err != nil && (len(fields) == 0 || !errors.Is(err, io.EOF)) {
		return nil, err
	}
	for _, field := range fields {
		field.Type = textType(field.Text)
	}
	return &Document{Root: &Value{Children: []*Value{{Name: "record", Children: fields}}}, Format: XML, Place: start}, nil
}

// fields reads up to the end of a record. A line without a tag continues the field above it.
func (s *taggedSplitter) fields() (fields []*Value, start Place, err error) {
	var continued []string
	finishField := func() {
		if len(continued) > 0 {
			last := fields[len(fields)-1]
			last.Text, continued = strings.TrimSpace(last.Text+" "+strings.Join(continued, " ")), nil
		}
	}
	defer finishField()
	if s.held != nil {
		fields, start, s.held = []*Value{s.held}, s.heldAt, nil
	}
	for {
		at := s.in.Place
		line, err := s.line()
		tag, text := splitTag(s.style, line)
		switch {
		case err != nil, recordEnd.MatchString(line) && len(fields) > 0:
			return fields, start, err
		case recordEnd.MatchString(line):
			continue
		case tag == "" && len(fields) == 0:
			return nil, at, syntaxError(at, "this line does not start with a tag")
		case tag == "":
			continued = append(continued, strings.TrimSpace(line))
			continue
		}
		finishField()
		field := &Value{Name: tag, Text: text}
		if len(fields) == 0 {
			start = at
		} else if !s.separated && field.Name == fields[0].Name && field.Name != fields[len(fields)-1].Name {
			s.held, s.heldAt = field, at
			return fields, start, nil
		}
		fields = append(fields, field)
	}
}

// recover drops the rest of a line that was too long.
func (s *taggedSplitter) recover() {
	if s.in.Column > 1 {
		s.in.skipUntil(func(c byte) bool { return c == '\n' || c == '\r' })
	}
}

// readTagged reads all the records of a file, within the limit for one document.
func readTagged(in *input) (*Value, error) {
	s, root, left := newTaggedSplitter(in), &Value{}, in.maxSize
	for {
		doc, err := s.next()
		left -= in.maxSize - in.budget
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, err
		case left < 0:
			return nil, in.tooLarge()
		}
		root.Children = append(root.Children, doc.Root.Children...)
	}
}
