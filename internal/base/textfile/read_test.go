package textfile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestReadFileAgreesWithTheStandardLibrary(t *testing.T) {
	dir := t.TempDir()
	paths := []string{dir, filepath.Join(dir, "missing")}
	for _, size := range []int{0, 1, len(smallFile{}) - 1, len(smallFile{}), 3 * len(smallFile{})} {
		paths = append(paths, filepath.Join(dir, fmt.Sprint(size)))
		if err := os.WriteFile(paths[len(paths)-1], bytes.Repeat([]byte("abcdefg"), size)[:size], 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range paths {
		got, err := ReadFile(path)
		if want, wantErr := os.ReadFile(path); !bytes.Equal(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Errorf("%s: %d bytes and %v, want %d and %v", path, len(got), err, len(want), wantErr)
		}
	}
}
