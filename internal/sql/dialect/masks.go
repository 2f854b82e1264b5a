package dialect

// Template is an SQL expression in which $1 stands for a value. It is "" if the
// dialect has no way to write it, and a mask that needs it is then refused.
type Template string

// Masks holds the SQL that hides values. It uses none of the engines' own mask
// functions, which leave letters of some scripts readable.
type Masks struct {
	// AsText converts any simple value to text.
	AsText Template
	// CharAsText converts a CHAR, whose padding must not count towards the characters shown.
	CharAsText Template
	// These four take text; Hash also takes bytes.
	Redact, ShowFirst4, ShowLast4, Hash Template
	// HashBytes takes the place of Hash for bytes, unless it is "".
	HashBytes Template
	// These give the first day of the year, in the type of the value. Text that does not start with a date becomes NULL.
	YearOfDate, YearOfTimestamp, YearOfLocalTimestamp, YearOfText Template

	// Exactly gives text in a form that compares byte by byte, whatever its collation.
	Exactly Template
	// InheritedCollations is true if a column may have a collation that its table's DDL does not show, so that all text needs Exactly.
	InheritedCollations bool
	// Fence ends a subquery so that the engine filters its rows before it evaluates anything around it. It is "" where that holds anyway.
	Fence string
	// ErrorsQuoteValues is true if a failed conversion shows its input, so that every row filter needs the Fence.
	ErrorsQuoteValues bool
	// SystemPrefixes start the bare names of more of the engine's own tables.
	SystemPrefixes []string
	// SystemDatabases hold the engine's own tables, in whose statistics and logs the values of other tables may show.
	SystemDatabases []string
	// LikeReads is true if CREATE TABLE LIKE needs the right to read its model.
	LikeReads bool

	Documents   DocumentMasks
	Collections CollectionMasks
	// Hazards are the texts that the engine reads otherwise than the parser does.
	Hazards []Hazard
}

// DocumentMasks is a way to mask a key of a JSON document.
type DocumentMasks uint8

// The ways.
const (
	// HideDocuments makes the whole document NULL.
	HideDocuments DocumentMasks = iota
	// RebuildDocuments writes a new one from the keys that the statement reads, with get_json_object.
	RebuildDocuments
	// EditDocuments replaces the key in place, with json_replace.
	EditDocuments
	// SetInDocuments replaces the key in place with jsonb_set, in a column whose type is json or jsonb. It hides any other whole.
	SetInDocuments
)

// CollectionMasks is a way to mask a key of a struct, an array or a map.
type CollectionMasks uint8

// The ways. The second and the third rebuild a struct with named_struct.
const (
	// HideCollections makes the whole value NULL.
	HideCollections CollectionMasks = iota
	// RebuildMaps writes a new map from the keys that the statement reads, and hides an array whole.
	RebuildMaps
	// TransformCollections masks each element in a lambda.
	TransformCollections
	// RebuildStructs writes a struct anew with STRUCT(x AS a), and hides an array whole.
	RebuildStructs
)

// Hazard is text that the parser, to be of use on a repository, reads more leniently than an engine does.
type Hazard struct {
	// Hint is in every match, and is quick to look for.
	Hint    string
	Pattern Pattern
	Message string
}
