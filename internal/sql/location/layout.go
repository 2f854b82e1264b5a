package location

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Text is the format of lines of text.
const Text = "text"

// HiveText is how Hive writes a table or a directory that names no format.
var HiveText = ast.Layout{Format: Text, Delimiter: "\x01"}

// Opaque is for lines that are read in a way that is not known, so that any value may come from any part of one.
var Opaque = ast.Layout{Format: Text}

// Inherited is for a table that shares its rows with a parent, column by column of the same name.
var Inherited = ast.Layout{Format: "inherited"}

// named are the formats whose files give each value its column's name. ORC is not among them:
// Hive has long written its columns as _col0, _col1 and so on, and read them by position.
var named = []string{"parquet", "avro", "json", "xml", "delta", "iceberg", "hudi", "paimon", Inherited.Format}

// LayoutOf gives the layout of a format, as USING or a path's prefix names it.
func LayoutOf(format string) ast.Layout {
	switch {
	case format == "csv":
		return ast.Layout{Format: format, Delimiter: ","}
	case slices.Contains(named, format), format == "orc", format == Text, format == "binaryfile":
		return ast.Layout{Format: format}
	}
	return ast.Layout{}
}

// FormatOfClass finds the format in the name of one of Hive's file formats or Java classes, or returns "".
func FormatOfClass(class string) string {
	class = strings.ToLower(class)
	for _, format := range slices.Concat(named, []string{"orc", "csv", Text}) {
		if strings.Contains(class, format) {
			return format
		}
	}
	return ""
}

// LayoutOfSerDe gives the layout that one of Hive's SerDes reads. One that is not known may take any part of a line.
func LayoutOfSerDe(class string) ast.Layout {
	if strings.HasSuffix(strings.ToLower(class), "lazysimpleserde") {
		return HiveText
	}
	if format := FormatOfClass(class); format != "" {
		return LayoutOf(format)
	}
	return Opaque
}

// Matching says how the columns of two readers or writers of the same files correspond.
type Matching uint8

// The ways.
const (
	// ByNameOrPosition is for formats that are not known, or that engines read in both ways.
	ByNameOrPosition Matching = iota
	ByName
	ByPosition
	// AnyToAny is for files that the two cut up in different ways.
	AnyToAny
)

// Match says how the columns of two layouts correspond.
func Match(a, b ast.Layout) Matching {
	switch {
	case isOpaque(a), isOpaque(b):
		return AnyToAny
	case slices.Contains(named, a.Format) && slices.Contains(named, b.Format):
		return ByName
	case isDelimited(a) && isDelimited(b) && a.Delimiter == b.Delimiter:
		return ByPosition
	case isLines(a) && isLines(b):
		return AnyToAny
	}
	return ByNameOrPosition
}

func isDelimited(l ast.Layout) bool {
	return (l.Format == Text || l.Format == "csv") && l.Delimiter != ""
}

func isOpaque(l ast.Layout) bool { return l == Opaque || l.Format == "binaryfile" }

func isLines(l ast.Layout) bool { return isDelimited(l) || l.Format == "json" || l.Format == "xml" }
