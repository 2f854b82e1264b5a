// Package codec packs records into compact blobs. One function describes a
// record in both directions, so that its writer and its reader cannot disagree.
// A string is written once in a blob, and a checksum ends it.
package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"sync"
)

// Codec is a blob being written or read.
type Codec struct {
	reading bool
	data    []byte
	// text is the blob being read, from which its strings are cut.
	text    string
	damaged bool
	strings []string
	ids     map[string]uint64
}

// ErrDamaged says that a blob is not as it was written.
var ErrDamaged = errors.New("a record is damaged")

var (
	checksums = crc32.MakeTable(crc32.Castagnoli)
	writers   = sync.Pool{New: func() any { return &Codec{ids: map[string]uint64{}} }}
)

// Encode packs a record.
func Encode[T any](record *T, describe func(*T, *Codec)) []byte {
	c, _ := writers.Get().(*Codec)
	describe(record, c)
	blob := append(make([]byte, 0, len(c.data)+crc32.Size), c.data...)
	c.data = c.data[:0]
	if len(c.ids) < 4096 { // clearing a map costs as much as its largest size
		clear(c.ids)
		writers.Put(c)
	}
	return binary.LittleEndian.AppendUint32(blob, crc32.Checksum(blob, checksums))
}

// Check returns ErrDamaged if a blob does not match its checksum.
func Check(blob []byte) error {
	end := len(blob) - crc32.Size
	if end < 0 || crc32.Checksum(blob[:end], checksums) != binary.LittleEndian.Uint32(blob[end:]) {
		return ErrDamaged
	}
	return nil
}

// StartsWith reports whether a blob, of which a start is enough, begins with a string.
func StartsWith(blob []byte, s string) bool {
	rest, ok := bytes.CutPrefix(blob, binary.AppendUvarint([]byte{1}, uint64(len(s))))
	return ok && len(rest) >= len(s) && string(rest[:len(s)]) == s
}

// Decode unpacks a record. The blob may be reused afterwards.
func Decode[T any](blob []byte, record *T, describe func(*T, *Codec)) error {
	if err := Check(blob); err != nil {
		return err
	}
	end := len(blob) - crc32.Size
	c := &Codec{reading: true, data: blob[:end], text: string(blob[:end]), strings: make([]string, 0, min(end/16, 128))}
	describe(record, c)
	if c.damaged || len(c.data) > 0 {
		return ErrDamaged
	}
	return nil
}

// Reading reports whether the record is being filled from the blob.
func (c *Codec) Reading() bool { return c.reading }

// More reports whether a blob goes on. A newer format adds to the end of a record behind it, so that older blobs still decode.
func (c *Codec) More() bool { return !c.reading || len(c.data) > 0 }

func (c *Codec) number(n uint64) uint64 {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, n)
		return n
	}
	if len(c.data) > 0 && c.data[0] < 0x80 {
		n, c.data = uint64(c.data[0]), c.data[1:]
		return n
	}
	n, size := binary.Uvarint(c.data)
	if size <= 0 {
		c.damaged, c.data = true, nil
		return 0
	}
	c.data = c.data[size:]
	return n
}

// length is number for a count of things that each take at least a byte.
func (c *Codec) length(n int) int {
	read := c.number(uint64(n))
	if c.reading && read > uint64(len(c.data)) {
		c.damaged, c.data = true, nil
		return 0
	}
	return int(read)
}

// Int describes an integer.
func Int[N ~int | ~int32 | ~int64 | ~uint8](c *Codec, n *N) {
	zigzag := c.number(uint64(int64(*n)<<1 ^ int64(*n)>>63))
	if c.reading {
		*n = N(int64(zigzag>>1) ^ -int64(zigzag&1))
	}
}

// Flags describes some booleans.
func Flags(c *Codec, flags ...*bool) {
	var bits uint64
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	bits = c.number(bits)
	if c.reading {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

// String describes a string: as 0 if it is empty, as 1 and its bytes the first time, and after that by number.
func String[S ~string](c *Codec, s *S) {
	if c.reading {
		*s = S(c.readString())
		return
	}
	if *s == "" {
		c.data = append(c.data, 0)
	} else if id, seen := c.ids[string(*s)]; seen {
		c.number(id)
	} else {
		c.ids[string(*s)] = uint64(len(c.ids)) + 2
		c.data = append(binary.AppendUvarint(append(c.data, 1), uint64(len(*s))), *s...)
	}
}

func (c *Codec) readString() string {
	switch id := c.number(0); {
	case id == 1:
		size := c.length(0)
		start := len(c.text) - len(c.data)
		c.data, c.strings = c.data[size:], append(c.strings, c.text[start:start+size])
		return c.text[start : start+size]
	case id >= uint64(len(c.strings))+2:
		c.damaged = true
	case id > 0:
		return c.strings[id-2]
	}
	return ""
}

// Bytes describes a blob within the blob.
func Bytes(c *Codec, blob *[]byte) {
	if size := c.length(len(*blob)); c.reading {
		*blob, c.data = append([]byte(nil), c.data[:size]...), c.data[size:]
	} else {
		c.data = append(c.data, *blob...)
	}
}

// List describes a list. An empty one is read as nil.
func List[T any](c *Codec, list *[]T, describe func(*T, *Codec)) {
	if count := c.length(len(*list)); c.reading && count > 0 {
		*list = make([]T, count)
	}
	for i := range *list {
		describe(&(*list)[i], c)
	}
}

// Strings describes a list of strings.
func Strings(c *Codec, list *[]string) {
	List(c, list, func(s *string, c *Codec) { String(c, s) })
}

// Optional describes a record that may be nil.
func Optional[T any](c *Codec, record **T, describe func(*T, *Codec)) {
	present := *record != nil
	Flags(c, &present)
	if !present {
		return
	}
	if c.reading {
		*record = new(T)
	}
	describe(*record, c)
}
