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
	// data is what has been written.
	data []byte
	// text is the blob being read, from which its strings are cut, and at is how far that has come.
	text    string
	at      int
	damaged bool
	strings []string
	ids     map[string]uint64
}

// ErrDamaged says that a blob is not as it was written.
var ErrDamaged = errors.New("a record is damaged")

var (
	checksums = crc32.MakeTable(crc32.Castagnoli)
	readers   = sync.Pool{New: func() any { return &Codec{reading: true} }}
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
	c, _ := readers.Get().(*Codec)
	defer readers.Put(c)
	c.text, c.at, c.damaged, c.strings = string(blob[:len(blob)-crc32.Size]), 0, false, c.strings[:0]
	describe(record, c)
	if c.damaged || c.More() {
		return ErrDamaged
	}
	return nil
}

// Reading reports whether the record is being filled from the blob.
func (c *Codec) Reading() bool { return c.reading }

// More reports whether a blob goes on. A newer format adds to the end of a record behind it, so that older blobs still decode.
func (c *Codec) More() bool { return !c.reading || c.at < len(c.text) }

func (c *Codec) write(n uint64) { c.data = binary.AppendUvarint(c.data, n) }

// read takes a number. Most are one byte long, which it is short enough to take inline.
func (c *Codec) read() uint64 {
	if at := c.at; at < len(c.text) && c.text[at] < 0x80 {
		c.at++
		return uint64(c.text[at])
	}
	return c.readLong()
}

func (c *Codec) readLong() uint64 {
	n, size := binary.Uvarint([]byte(c.text[c.at:min(c.at+binary.MaxVarintLen64, len(c.text))]))
	if size <= 0 {
		return c.fail()
	}
	c.at += size
	return n
}

func (c *Codec) fail() uint64 {
	c.damaged, c.at = true, len(c.text)
	return 0
}

// length describes a count of things that each take at least a byte.
func (c *Codec) length(n int) int {
	if !c.reading {
		c.write(uint64(n))
		return n
	}
	read := c.read()
	if read > uint64(len(c.text)-c.at) {
		read = c.fail()
	}
	return int(read)
}

// take cuts some bytes from the blob.
func (c *Codec) take(size int) string {
	c.at += size
	return c.text[c.at-size : c.at]
}

// Int describes an integer.
func Int[N ~int | ~int32 | ~int64 | ~uint8](c *Codec, n *N) {
	if c.reading {
		zigzag := c.read()
		*n = N(int64(zigzag>>1) ^ -int64(zigzag&1))
	} else {
		c.write(uint64(int64(*n)<<1 ^ int64(*n)>>63))
	}
}

// Flags describes some booleans.
func Flags(c *Codec, flags ...*bool) {
	var bits uint64
	if c.reading {
		bits = c.read()
		for _, flag := range flags {
			*flag, bits = bits&1 != 0, bits>>1
		}
		return
	}
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	c.write(bits)
}

// String describes a string: as 0 if it is empty, as 1 and its bytes the first time, and after that by number.
func String[S ~string](c *Codec, s *S) {
	if c.reading {
		*s = S(c.readString())
	} else {
		c.writeString(string(*s))
	}
}

func (c *Codec) writeString(s string) {
	if s == "" {
		c.data = append(c.data, 0)
		return
	}
	if id, seen := c.ids[s]; seen {
		c.write(id)
		return
	}
	c.ids[s] = uint64(len(c.ids)) + 2
	c.data = append(c.data, 1)
	c.write(uint64(len(s)))
	c.data = append(c.data, s...)
}

func (c *Codec) readString() string {
	switch id := c.read(); {
	case id == 0:
	case id == 1:
		s := c.take(c.length(0))
		c.strings = append(c.strings, s)
		return s
	case id-2 < uint64(len(c.strings)):
		return c.strings[id-2]
	default:
		c.damaged = true
	}
	return ""
}

// Bytes describes a blob within the blob.
func Bytes(c *Codec, blob *[]byte) {
	if size := c.length(len(*blob)); c.reading {
		*blob = append([]byte(nil), c.take(size)...)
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
