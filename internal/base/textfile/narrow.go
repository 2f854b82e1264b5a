package textfile

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// narrowEncoding picks the encoding of text that is not valid UTF-8.
// Windows-1252 and GB18030 take in Latin-1 and GBK.
func narrowEncoding(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\ufeff")), isDamagedUTF8(data):
		return unicode.UTF8
	case isGBK(data):
		return simplifiedchinese.GB18030
	}
	return charmap.Windows1252
}

// isDamagedUTF8 holds for UTF-8 with a few bad bytes, as a cut or a paste leaves them.
func isDamagedUTF8(data []byte) bool {
	good, bad := 0, 0
	for len(data) > 0 {
		_, size := utf8.DecodeRune(data)
		if size > 1 {
			good += size
		} else if data[0] >= utf8.RuneSelf {
			bad++
		}
		data = data[size:]
	}
	return good > 4*bad
}

// isGBK weighs the runs of bytes above ASCII. Nearly every GBK character is two
// of them, while accented letters come alone, or in pairs inside a word.
func isGBK(data []byte) bool {
	chinese, latin := 0, 0
	for i := 0; i < len(data); i++ {
		start := i
		for i < len(data) && data[i] >= utf8.RuneSelf {
			i++
		}
		run := data[start:i]
		inWord := start > 0 && isLetter(data[start-1]) || i < len(data) && isLetter(data[i])
		switch {
		case len(run) == 0:
		case bytes.Count(run, []byte{0xa0})*2 > len(run): // no-break spaces
			latin += len(run)
		case len(run)%2 == 1 && (i == len(data) || data[i] < '@'): // no GBK character ends so
			latin += len(run)
		case len(run) == 1, len(run) <= 3 && inWord && run[0] >= 0xc0 && run[1] >= 0xc0:
			latin++
		default:
			chinese += len(run)
		}
	}
	return chinese > latin
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
