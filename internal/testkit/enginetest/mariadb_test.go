//go:build engines

package enginetest

import "testing"

func TestEngineMariaDBAnswersOnItsSocketAlone(t *testing.T) {
	var offline bool
	if err := StartMariaDB(t).Open(t, "").QueryRow("SELECT @@skip_networking").Scan(&offline); err != nil || !offline {
		t.Fatalf("skip_networking = %v, %v", offline, err)
	}
}
