package codec

import (
	"errors"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

type record struct {
	Number int64
	Flag   bool
	Words  []string
	Next   *record
}

func (r *record) describe(c *Codec) {
	Int(c, &r.Number)
	Flags(c, &r.Flag)
	Strings(c, &r.Words)
	Optional(c, &r.Next, (*record).describe)
}

func TestARecordComesBackWholeOrNotAtAll(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want *record
		for range rapid.IntRange(1, 3).Draw(t, "depth") {
			words := append([]string(nil), rapid.SliceOf(rapid.StringN(0, 2, -1)).Draw(t, "words")...)
			want = &record{rapid.Int64().Draw(t, "number"), rapid.Bool().Draw(t, "flag"), words, want}
		}
		blob, got := Encode(want, (*record).describe), &record{}
		if err := Decode(blob, got, (*record).describe); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v", got, err)
		}
		blob[rapid.IntRange(0, len(blob)-1).Draw(t, "place")] ^= rapid.ByteMin(1).Draw(t, "bits")
		if err := Decode(blob, got, (*record).describe); !errors.Is(err, ErrDamaged) {
			t.Fatalf("damage gives %v", err)
		}
	})
}
