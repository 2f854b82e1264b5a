package textfile

import (
	"bytes"
	"compress/gzip"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
)

// IsEncoding reports whether a name is that of an encoding.
func IsEncoding(name string) bool {
	_, err := htmlindex.Get(name)
	return err == nil
}

// DecodeAs is Decode for a file that may be gzipped, and that is in a named encoding if it is not Unicode. The name may be "".
func DecodeAs(data []byte, name string) (string, error) {
	data, err := gunzipped(data)
	if err != nil {
		return "", err
	}
	if name == "" || utf8.Valid(data) || wideEncoding(data) != nil {
		return Decode(data)
	}
	stated, err := htmlindex.Get(name)
	if err == nil {
		data, err = stated.NewDecoder().Bytes(data)
	}
	if err != nil {
		return "", err
	}
	return Decode(data)
}

func gunzipped(data []byte) ([]byte, error) {
	if !bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		return data, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(reader, MaxSize+1))
	}
	switch {
	case err != nil:
		return nil, ErrBinary
	case len(data) > MaxSize:
		return nil, ErrTooLarge
	}
	return data, nil
}
