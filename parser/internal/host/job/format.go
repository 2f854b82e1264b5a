package job

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/jsontext"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// deepest caps the nesting of settings.
const deepest = 100

// JSON is data if it is a list or several documents, or has the key of a report such as Bloodline's own.
var (
	severalDocuments = dialect.NewPattern(`\}\s*\{`)
	reportKeys       = []string{`"diagnostics"`, `"gaps"`, `"edges"`, `"findings"`, `"writes"`, `"eventType"`, `"dbt_schema_version"`, `"$schema"`, `"TableList"`}
)

func jsonSettings(file text.Text) (list []setting) {
	if strings.HasPrefix(strings.TrimSpace(file.S), "[") || host.ContainsAny(file.S, reportKeys...) {
		return nil
	}
	root, fault := jsontext.Parse("", &file, 0, len(file.S))
	if fault != nil && severalDocuments.Matches(file.S) {
		return nil
	}
	if fault != nil {
		return propertySettings(file)
	}
	var walk func(key string, v jsontext.Value, beside map[string]string, depth int)
	walk = func(key string, v jsontext.Value, beside map[string]string, depth int) {
		if depth > deepest {
			return
		}
		if value := v.Text(); value.S != "" {
			list = append(list, setting{key: key, value: value, beside: beside})
		}
		for _, item := range v.Items() {
			walk(key, item, nil, depth+1)
		}
		members := map[string]string{}
		for key, member := range v.Members() {
			walk(key, member, members, depth+1)
		}
	}
	walk("", root, nil, 0)
	return list
}

// isSchema matches the YAML that documents dbt's models, and Bloodline's own configuration and tag files.
var isSchema = dialect.NewPattern(`(?m)^(?:models|seeds|exposures|openapi|swagger|dialect|overrides|masks|roles|ttl|gate):|^version: *2\s*$`)

func yamlSettings(file text.Text) (list []setting) {
	if isSchema.Matches(file.S) {
		return nil
	}
	var starts []int
	at := 0
	for line := range strings.Lines(file.S) {
		starts, at = append(starts, at), at+len(line)
	}
	var walk func(key string, n *yaml.Node, beside map[string]string)
	walk = func(key string, n *yaml.Node, beside map[string]string) {
		if n.Kind == yaml.ScalarNode && n.Line <= len(starts) {
			last := min(n.Line+strings.Count(n.Value, "\n")+1, len(starts))
			end := len(file.S)
			if last < len(starts) {
				end = starts[last]
			}
			list = append(list, setting{key: key, value: locate(n.Value, file.Slice(starts[n.Line-1], end)), beside: beside})
		}
		members := map[string]string{}
		for i, inner := range n.Content {
			if n.Kind != yaml.MappingNode {
				walk(key, inner, nil)
			} else if i%2 == 1 {
				walk(n.Content[i-1].Value, inner, members)
			}
		}
	}
	decoder := yaml.NewDecoder(strings.NewReader(file.S))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return list
		}
		if err != nil { // a template, most likely
			return append(propertySettings(file), setting{value: file})
		}
		walk("", &document, nil)
	}
}

// locate gives a value the places that it has in the text that it was decoded from.
func locate(value string, raw text.Text) text.Text {
	if at := strings.Index(raw.S, value); at >= 0 {
		return raw.Slice(at, at+len(value))
	}
	if strings.Contains(value, "\n") {
		return text.Align(value, &raw)
	}
	return text.At(value, raw.Whole())
}

var propertyKey = dialect.NewPattern(`^[ \t-]*(?:export[ \t]+)?"?([\w.-]+)"?[ \t]*[=:][ \t]*`)

// propertySettings reads lines of key = value. A value goes on after a backslash, within quotes, and on indented lines that have no key.
func propertySettings(file text.Text) (list []setting) {
	file = file.WithUnixLines()
	for at := 0; at < len(file.S); at++ {
		end := lex.LineEnd(file.S, at)
		m := propertyKey().FindStringSubmatch(file.S[at:end])
		if m == nil {
			at = end
			continue
		}
		start := at + len(m[0])
		quote := openingQuote(file.S[start:end])
		if n := strings.Index(file.S[start+len(quote):], quote); quote != "" && n >= 0 && (len(quote) > 1 || isLineEnd(file.S[start+n+2:])) {
			start += len(quote)
			end = start + n
		} else {
			end = valueEnd(file.S, start)
		}
		value := file.Slice(start, end)
		list, at = append(list, setting{key: m[1], value: value.Replace("\\\n", text.Text{S: " "}, -1)}), lex.LineEnd(file.S, end)
	}
	return list
}

func openingQuote(s string) string {
	for _, quote := range []string{`"""`, `'''`, `"`, `'`} {
		if strings.HasPrefix(s, quote) {
			return quote
		}
	}
	return ""
}

func isLineEnd(s string) bool { return strings.Trim(s[:lex.LineEnd(s, 0)], " \t,;") == "" }

func valueEnd(s string, start int) int {
	end := lex.LineEnd(s, start)
	isSQL := host.StartsStatement(s[start:end])
	for end < len(s) {
		next := s[end+1 : lex.LineEnd(s, end+1)]
		indented := strings.HasPrefix(next, " ") || strings.HasPrefix(next, "\t")
		if !strings.HasSuffix(s[:end], `\`) && (!indented || !isSQL && propertyKey.Matches(next)) {
			break
		}
		end += 1 + len(next)
	}
	return end
}

// element is one of an XML document.
type element struct {
	name string
	// text is all that is directly inside it.
	text       text.Text
	attributes []setting
	children   []*element
}

// parseXML reads as much of a document as is well formed.
func parseXML(file text.Text) *element {
	decoder := xml.NewDecoder(strings.NewReader(file.S))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil } // it has been decoded
	open := []*element{{}}
	for len(open) < deepest {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			break
		}
		raw, inner := file.Slice(start, int(decoder.InputOffset())), open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			e := &element{name: token.Name.Local}
			for _, attribute := range token.Attr {
				e.attributes = append(e.attributes, setting{key: attribute.Name.Local, value: locate(attribute.Value, raw)})
			}
			inner.children, open = append(inner.children, e), append(open, e)
		case xml.EndElement:
			open = open[:max(1, len(open)-1)]
		case xml.CharData:
			if content := string(token); strings.TrimSpace(content) != "" {
				inner.text = text.Join(inner.text, locate(content, raw))
			}
		}
	}
	return open[0]
}

// texts gives the trimmed text of each child with one of some names.
func (e *element) texts(names ...string) (list []text.Text) {
	for _, child := range e.children {
		if t := child.text; slices.Contains(names, child.name) {
			list = append(list, t.Slice(len(t.S)-len(strings.TrimLeft(t.S, " \t\r\n")), len(strings.TrimRight(t.S, " \t\r\n"))))
		}
	}
	return list
}

func (e *element) first(name string) text.Text { return append(e.texts(name), text.Text{})[0] }
