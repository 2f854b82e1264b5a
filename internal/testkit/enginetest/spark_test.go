//go:build engines

package enginetest

import (
	"database/sql"
	"slices"
	"testing"
)

func TestEngineSparkAnswersAfterAnError(t *testing.T) {
	results := StartSpark(t).Run(t, "SELECT * FROM missing", "SELECT 1.50 AS a, NULL AS a, 'é'")
	if results[0].Err == nil {
		t.Error("a missing table gave no error")
	}
	want := []sql.NullString{{String: "1.50", Valid: true}, {}, {String: "é", Valid: true}}
	if got := results[1]; got.Err != nil || len(got.Rows) != 1 || !slices.Equal(got.Rows[0], want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
