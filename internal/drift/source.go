package drift

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/drift/document"
)

// maxLocated is how many malformed documents are listed; all are counted.
const maxLocated = 100

// Source is a set of documents of one format.
type Source struct {
	// Files are read in order; document.Stdin stands for Stdin.
	Files []string
	Stdin io.Reader
	// Format is that of the baseline, or empty to take that of the first document.
	Format document.Format
	document.Options
}

// Intake says what a Source held.
type Intake struct {
	Documents int `json:"documents"`
	Malformed int `json:"malformed"`
	// Diagnostics locate the first malformed documents.
	Diagnostics []source.Diagnostic `json:"diagnostics"`
	// Record is the name by which the documents were cut from their files, if any.
	Record string `json:"-"`
}

func (in *Intake) skip(malformed *document.Malformed) {
	in.Malformed++
	if len(in.Diagnostics) < maxLocated {
		in.Diagnostics = append(in.Diagnostics, malformed.Diagnostic())
	}
}

// Read hands each document to take, and counts those that are malformed.
func (s Source) Read(ctx context.Context, take func(*document.Document)) (Intake, error) {
	intake := Intake{Diagnostics: []source.Diagnostic{}, Record: s.Record}
	for _, path := range s.Files {
		if err := s.readFile(ctx, path, &intake, take); err != nil {
			return intake, err
		}
	}
	return intake, nil
}

func (s *Source) readFile(ctx context.Context, path string, intake *Intake, take func(*document.Document)) error {
	raw := s.Stdin
	if path != document.Stdin {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		raw = file
	}
	reader := document.NewReader(path, raw, s.Options)
	for first := true; ; first = false {
		doc, err := reader.Next()
		var malformed *document.Malformed
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, io.EOF):
			if first && s.Record != "" { // the record itself may have been renamed
				intake.skip(&document.Malformed{Place: reader.Start(), Code: source.CodeUnsupported,
					Message: fmt.Sprintf("the file holds no record named %q", s.Record)})
			}
			return nil
		case errors.As(err, &malformed):
			intake.skip(malformed)
		case err != nil:
			return err
		case s.Format != "" && doc.Format != s.Format:
			intake.skip(&document.Malformed{Place: doc.Place, Code: source.CodeUnsupported,
				Message: fmt.Sprintf("the document is %s, but the schema is of %s documents", doc.Format, s.Format)})
		default:
			s.Format = doc.Format
			intake.Documents++
			if doc.Record != "" {
				intake.Record = doc.Record
			}
			take(doc)
		}
	}
}
