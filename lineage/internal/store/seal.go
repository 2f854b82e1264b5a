package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/codec"
)

// Everything that an answer rests on is checked, in one of three ways.
//
//   - A record ends in a checksum, and starts with the key that it is filed under.
//   - A list, or a value of meta, has its checksum in the seal, which each scan writes.
//   - A key that is not found may be a damaged one. A search that such a key misleads ends
//     beside it, so the keys on either side are compared with their records.

// metaSeal is the key of the seal, which format 1 lacks.
const metaSeal = "seal"

// seal has checksums by the name of a list, or by "meta " and a key.
type seal map[string]uint32

func describeSeal(s *seal, c *codec.Codec) {
	keys := slices.Sorted(maps.Keys(*s))
	codec.Strings(c, &keys)
	for _, key := range keys {
		sum := int64((*s)[key])
		codec.Int(c, &sum)
		(*s)[key] = uint32(sum)
	}
}

var sums = crc32.MakeTable(crc32.Castagnoli)

// checksum adds up the rows of a list.
type checksum struct {
	sum uint32
	row []byte
}

func (c *checksum) add(texts ...string) {
	for _, text := range texts {
		c.row = append(c.row[:0], text...)
		c.sum = crc32.Update(c.sum, sums, c.row)
	}
}

func (c *checksum) addNumbers(numbers ...int64) {
	const prime = 16_777_619
	for _, n := range numbers {
		c.sum = c.sum*prime + uint32(n) ^ uint32(n>>32)
	}
}

func (r *Reader) readSeal() error {
	if r.format < 2 {
		return nil
	}
	blob, err := r.blob("SELECT value FROM meta WHERE key = ?", metaSeal)
	r.seal = seal{}
	return cmp.Or(err, r.explain(codec.Decode(blob, &r.seal, describeSeal)))
}

// verify compares a checksum with the seal's, unless reading has failed. While a scan seals the graph, it notes it instead.
func (r *Reader) verify(key string, found checksum, err error) error {
	switch {
	case err != nil:
		return err
	case r.sealing:
		r.seal[key] = found.sum
	case r.seal != nil && !r.edited.Load() && r.seal[key] != found.sum:
		return r.explain(fmt.Errorf("%s: %w", key, codec.ErrDamaged))
	}
	return nil
}

// readLists reads all that the seal covers.
func (r *Reader) readLists() error {
	keys, err := r.strings("SELECT key FROM meta WHERE key <> 'seal'")
	for _, key := range keys {
		_, metaErr := r.Meta(key)
		err = cmp.Or(err, metaErr)
	}
	_, filesErr := r.Files()
	_, tablesErr := r.Tables()
	_, unresolvedErr := r.Unresolved()
	return cmp.Or(err, filesErr, tablesErr, unresolvedErr, r.eachDiagnosticList(codec.Check))
}

func (w *Writer) writeSeal() error {
	w.seal, w.sealing = seal{}, true
	err := w.readLists()
	w.sealing = false
	return cmp.Or(err, w.exec("INSERT OR REPLACE INTO meta VALUES (?, ?)", values{metaSeal, codec.Encode(&w.seal, describeSeal)}))
}

// filing is a table of records that start with their keys.
type filing struct{ find, neighbours, all string }

func newFiling(table, key, record string) filing {
	rows := fmt.Sprintf("SELECT %[2]s, substr(%[3]s, 1, length(CAST(%[2]s AS BLOB)) + 8) FROM %[1]s WHERE %[2]s", table, key, record)
	return filing{
		find:       fmt.Sprintf("SELECT %s FROM %s WHERE %s = ?", record, table, key),
		neighbours: fmt.Sprintf("SELECT * FROM (%[1]s < ?1 ORDER BY 1 DESC LIMIT 1) UNION ALL SELECT * FROM (%[1]s > ?1 ORDER BY 1 LIMIT 1)", rows),
		all:        fmt.Sprintf("SELECT %[1]s, %[2]s FROM %[3]s ORDER BY %[1]s", key, record, table), // the order makes it use the index
	}
}

var (
	factsByFile   = newFiling("facts", "file", "facts")
	entriesByName = newFiling("names", "name", "entry")
	viewsByFile   = newFiling("views", "file", "content")
)

// record unpacks what is filed under a key. It returns nil if there is nothing.
func record[T any](r *Reader, in filing, key string, describe func(*T, *codec.Codec)) (*T, error) {
	blob, err := r.blob(in.find, key)
	switch {
	case err != nil, blob == nil && r.checked:
		return nil, err
	case blob == nil:
		return nil, r.checkRows(in.neighbours, values{key}, func([]byte) error { return nil })
	case !codec.StartsWith(blob, key):
		return nil, r.explain(codec.ErrDamaged)
	}
	found := new(T)
	return found, r.explain(codec.Decode(blob, found, describe))
}

// checkRows checks that the records which a query gives start with their keys, and pass a test.
func (r *Reader) checkRows(query string, args values, test func(blob []byte) error) error {
	var key, blob sql.RawBytes
	return r.each(query, args, values{&key, &blob}, func() error {
		if !codec.StartsWith(blob, string(key)) {
			return codec.ErrDamaged
		}
		return test(blob)
	})
}

// checkRecords finds damage in what a scan would keep without reading it.
func (w *Writer) checkRecords() error {
	if w.format < 2 { // another release made it, so all of it is about to be replaced
		return nil
	}
	err := cmp.Or(w.readSeal(), w.readLists())
	for _, in := range []filing{factsByFile, entriesByName, viewsByFile} {
		if err == nil {
			err = w.checkRows(in.all, nil, codec.Check)
		}
	}
	w.checked = true
	return err
}
