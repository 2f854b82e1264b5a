package textfile

import (
	"crypto/sha1" //nolint:gosec // git's ids for content, so that a commit can be compared without reading it
	"encoding/hex"
	"fmt"
)

// Hash gives the id that git gives a file's content.
func Hash(content []byte) string {
	h := sha1.New() //nolint:gosec // see the import
	fmt.Fprintf(h, "blob %d\x00", len(content))
	h.Write(content)
	return hex.EncodeToString(h.Sum(nil))
}
