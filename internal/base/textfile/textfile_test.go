package textfile

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestSavedTextComesBack(t *testing.T) {
	chinese := []string{
		"-- 订单明细\r\nSELECT 金额 FROM t", "SELECT '男' FROM t", "id BIGINT COMMENT '用户id'",
		"SELECT\u3000a FROM t", "-- 订单表\nSELECT '診斷\\n' FROM t",
	}
	latin := []string{
		"-- créé par Zoë\nSELECT 'é' FROM t", "SELECT informação FROM t", "SELECT größe FROM t",
		"SELECT a,\n\u00a0\u00a0\u00a0\u00a0b FROM t", "SELECT '5 €' FROM t",
	}
	wide := append(append([]string{"a"}, chinese...), latin...)
	for name, c := range map[string]struct {
		encoding encoding.Encoding
		texts    []string
	}{
		"UTF-8":             {unicode.UTF8, wide},
		"UTF-8 with a BOM":  {unicode.UTF8BOM, wide},
		"UTF-16LE":          {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), wide},
		"UTF-16BE":          {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), wide},
		"UTF-16LE, no mark": {unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), wide},
		"UTF-16BE, no mark": {unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), wide},
		"UTF-32":            {utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), wide},
		"GBK":               {simplifiedchinese.GBK, chinese},
		"Windows-1252":      {charmap.Windows1252, latin},
	} {
		for _, want := range c.texts {
			data, err := c.encoding.NewEncoder().Bytes([]byte(want))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := Decode(data); got != want || err != nil {
				t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
			}
		}
	}
}

func TestDamagedText(t *testing.T) {
	for data, want := range map[string]string{
		"":                     "",
		"-- 订单明细表\xe8\nSELECT": "-- 订单明细表\ufffd\nSELECT",
		"SELECT 1\r\n\x1a":     "SELECT 1\r\n",
		"TERMINATED BY '\x01'": "TERMINATED BY '\x01'",
	} {
		if got, err := Decode([]byte(data)); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", data, got, err, want)
		}
	}
}

func TestBinaryFiles(t *testing.T) {
	noise := make([]byte, 2000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, data := range []string{
		string(noise), "\x7fELF\x02\x01\x01\x00\x00\x00", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "\x00\x01\x02\x03",
		strings.Repeat("\x00", 64), "SQLite format 3\x00\x10\x00\x01\x01",
	} {
		if _, err := Decode([]byte(data)); !errors.Is(err, ErrBinary) {
			t.Errorf("%.20q: got %v", data, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"a\xe9", "\xff\xfea\x00", "\xb6\xa9\xb5\xa5"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, _ := Decode(data); !utf8.ValidString(text) {
			t.Errorf("%q is not UTF-8", text)
		}
	})
}
