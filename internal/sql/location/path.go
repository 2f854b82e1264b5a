// Package location tells which folders and files may hold the same data.
package location

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// Path is a place in a file system, spelt so that two ways of writing it agree.
type Path struct {
	// Floating is true if a variable stands for its start, so that it may lie below any folder.
	Floating bool
	// Server is the name node of a cluster, if the path names one. A bucket is the first of Segments.
	Server   string
	Segments []string
}

// Parse reads a path or a URI, in which variables are written ${name}.
func Parse(text string) Path {
	var p Path
	text = strings.ToLower(strings.TrimSpace(text))
	if scheme, rest, ok := strings.Cut(text, ":/"); ok && !strings.Contains(scheme, "/") {
		text = rest
		if authority, hasAuthority := strings.CutPrefix(rest, "/"); hasAuthority && isCluster(scheme) {
			p.Server, text, _ = strings.Cut(authority, "/")
		}
		text = "/" + text
	}
	// A relative path starts at a folder that is not known.
	p.Floating = !strings.HasPrefix(text, "/")
	p.Segments = split(strings.TrimPrefix(path.Clean("/"+text), "/"))
	if len(p.Segments) > 1 && p.Segments[0] == "dbfs" { // where Databricks mounts dbfs:/
		p.Segments = p.Segments[1:]
	}
	for len(p.Segments) > 0 && IsWild(p.Segments[0]) && p.Server == "" {
		p.Floating, p.Segments = true, p.Segments[1:]
	}
	for len(p.Segments) > 0 && p.Segments[len(p.Segments)-1] == wildcard {
		p.Segments = p.Segments[:len(p.Segments)-1]
	}
	return p
}

func isCluster(scheme string) bool {
	return slices.Contains([]string{"hdfs", "viewfs", "webhdfs", "file", "alluxio"}, scheme)
}

// wildcard stands for a glob's *, ?, [ab] or {a,b}. As a variable it may match more than the glob does, and never less.
const wildcard = "${*}"

// split cuts at the slashes outside variables, and turns globs into wildcards.
func split(text string) []string {
	var segments []string
	var segment strings.Builder
	for i := 0; i < len(text); i++ {
		rest := text[i:]
		switch {
		case strings.HasPrefix(rest, "${") && strings.Contains(rest, "}"):
			end := strings.IndexByte(rest, '}')
			segment.WriteString(rest[:end+1])
			i += end
		case rest[0] == '/':
			segments = append(segments, segment.String())
			segment.Reset()
		case rest[0] == '*' || rest[0] == '?':
			segment.WriteString(wildcard)
		case rest[0] == '{' || rest[0] == '[':
			segment.WriteString(wildcard)
			i += max(0, strings.IndexAny(rest, "}]"))
		default:
			segment.WriteByte(rest[0])
		}
	}
	if segment.Len() > 0 {
		segments = append(segments, segment.String())
	}
	return segments
}

// IsWild reports whether a segment is nothing but variables and wildcards, and so may be any name.
func IsWild(segment string) bool { return catalog.CouldBeAnything(segment) }

// isPartOfATable reports whether a segment is one that a table's own folder would hold: a partition, a date or a file.
func isPartOfATable(segment string) bool {
	return strings.ContainsAny(segment, "=.") && !strings.HasSuffix(segment, ".db") ||
		catalog.Unresolved(segment) || strings.Trim(segment, "0123456789-_") == ""
}

// credentials are the user and the password of a URI. A secret key may hold a slash.
var credentials = regexp.MustCompile(`://[^:/@]+:(?:\d*[^\d/@][^@]*|\d*)@`)

// WithoutCredentials takes any user and password out of a URI, as in s3a://key:secret@bucket/x.
func WithoutCredentials(uri string) string {
	if strings.Contains(uri, "?") {
		uri = parameters.ReplaceAllString(uri, "")
	}
	if !strings.Contains(uri, "@") {
		return uri
	}
	return credentials.ReplaceAllString(uri, "://")
}

// parameters matches the query of a URL, which may hold its signature. A ? by itself is a wildcard.
var parameters = regexp.MustCompile(`\?[\w-]+=.*`)
