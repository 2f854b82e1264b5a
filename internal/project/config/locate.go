package config

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// Locate puts a diagnostic at a value of the configuration. Each of the texts is
// looked for after the one before: a key, say, and then a value below it.
func (c *Config) Locate(d source.Diagnostic, texts ...string) source.Diagnostic {
	file := c.file
	if file == nil {
		file = source.NewFile(FileName, "")
	}
	for _, text := range texts {
		if i := strings.Index(file.Text[d.Span.End:], text); i >= 0 {
			start := d.Span.End + int32(i)
			d.Span = source.Span{Start: start, End: start + int32(len(text))}
		}
	}
	return file.Locate(d)
}

// Text gives the configuration as it is written.
func (c *Config) Text() string {
	if c.file == nil {
		return ""
	}
	return c.file.Text
}
