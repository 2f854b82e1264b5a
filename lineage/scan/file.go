package scan

import (
	"errors"
	"io/fs"
	"time"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/parser"
)

// file is one file of the repository. Unless it is one of the costlyScripts, its tree is not kept
// between the stages: parsing it again costs less than holding every file at once.
type file struct {
	name string
	// stamp and hash are as in graph.FileInfo.
	stamp int64
	hash  string
	// kept is its content from the first stage to the last, or nil if there was no room for that.
	kept []byte
	// consumers is set for a configuration file, of which only the consumers are scanned.
	consumers *config.Config
	// err says why it cannot be read.
	err error
	// declared is what it declares, and needs the names that doing so looks up. Both are set once linked is true.
	declared []declared
	needs    []string
	linked   bool
	// sightings bear on what tables are called. They are set once sighted is true.
	sightings []catalog.Sighting
	sighted   bool
	// runs and wants are its runs and inclusions of other files, if it has changed.
	runs  []parser.Run
	wants []load.Want
}

// declared is a packed declaration with its name.
type declared struct {
	name string
	facts.Declared
}

// inspect finds what can be known of a file without reading it.
func (r *repository) inspect(f *file) {
	if f.err != nil || f.consumers != nil {
		return
	}
	info, err := r.stat(f.name)
	switch {
	case err != nil:
		f.err = err
	case !info.Mode().IsRegular():
		f.err = errors.New("it is not a regular file")
	case info.Size() > textfile.MaxSize:
		f.err = textfile.ErrTooLarge
	default:
		if blob, ok := info.Sys().(interface{ BlobID() string }); ok {
			f.hash = blob.BlobID()
		} else {
			f.stamp = stamp(info)
		}
	}
}

// stamp sums up a file's size and times. It is 0 for a file touched so lately
// that another edit could still get the same time.
func stamp(info fs.FileInfo) int64 {
	changed := changeTime(info)
	tick := 50 * time.Millisecond
	if changed.Nanosecond() == 0 { // a file system that keeps whole seconds
		tick = 2 * time.Second
	}
	if changed.IsZero() || time.Since(changed) < tick {
		return 0
	}
	const prime = 1_099_511_628_211
	return (changed.UnixNano()*prime+info.ModTime().UnixNano())*prime + info.Size() | 1
}

// content reads a file and gives its hash. For one that cannot be read, the cause stands in for the hash.
func (r *repository) content(f *file) (content []byte, hash string, err error) {
	if f.consumers != nil {
		content = []byte(f.consumers.Text())
		return content, consumersID(f.consumers) + textfile.Hash(content), nil
	}
	if f.kept != nil {
		return f.kept, f.hash, nil
	}
	err = f.err
	if err == nil {
		content, err = r.read(f.name)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, err.Error(), err
	}
	return content, textfile.Hash(content), nil
}

// mostKept caps the bytes of content that a scan keeps. For a small file, reading it again is a tenth of the work.
const mostKept = 32 << 20

// keep holds the content of a file for the later stages, if there is room.
func (s *scanner) keep(f *file, content []byte) {
	if s.keptBytes.Add(int64(len(content))) <= mostKept {
		f.kept = content
	}
}

// parse parses a file's content, or reports the error that reading it gave.
func (r *repository) parse(name string, content []byte, err error) *parser.Script {
	return r.parseIn(r.contexts[name], name, content, err)
}

// complete adds to a file's context what does not come from links.
func (r *repository) complete(c load.Context, name string) load.Context {
	c.Repository, c.Discovered, c.InParts = r.included, r.discovered[name], true
	return c
}

func (r *repository) parseIn(c load.Context, name string, content []byte, err error) *parser.Script {
	if err != nil {
		return new(parser.Script(ast.Wrap(ast.Unread(name, err))))
	}
	return r.costly.get(name, c, content, func() *parser.Script { return r.complete(c, name).Parse(name, content, r.config.For(name)) })
}

func (r *repository) reparse(f *file) *parser.Script {
	content, _, err := r.content(f)
	return r.parse(f.name, content, err)
}

// viewScripts parses the files whose views are read from other files.
func (s *scanner) viewScripts() facts.Scripts {
	cache := &graph.Cache[*ast.Script]{Limit: 8 << 20, Load: func(name string) (*ast.Script, int) {
		if s.files[name] == nil {
			return nil, 0
		}
		script := load.Tree(s.reparse(s.files[name]))
		return script, len(script.File.Text)
	}}
	return cache.Get
}
