package cli

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

import yaml "go.yaml.in/yaml/v3"

// TestGitLabRecipe runs the scripts of docs/ci/gitlab.yml with the variables that GitLab sets for each kind of pipeline.
func TestGitLabRecipe(t *testing.T) {
	t.Parallel()
	var jobs map[string]struct{ Script []string }
	recipe, err := os.ReadFile("../../docs/ci/gitlab.yml")
	if err := errors.Join(err, yaml.Unmarshal(recipe, &jobs)); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	shell := func(lines ...string) (string, error) {
		cmd := exec.Command("sh", "-ec", strings.Join(lines, "\n"))
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "CI_PROJECT_DIR="+dir, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	// The request and, after it branched, the target each add a faulty job.
	if out, err := shell(
		"git init -q -b main; mkdir warehouse; cd warehouse; echo 'dialect: hive' > bloodline.yaml",
		"add() { echo \"$2\" > $1; git add .; git commit -qm $1; }",
		"add ddl.sql 'CREATE TABLE t (id int)'; git tag fork",
		"add target.sql 'SELECT theirs FROM t'",
		"git checkout -qb request fork; add request.sql 'SELECT ours FROM t'",
		"git checkout -qb merged main; git merge -q --no-edit request",
	); err != nil {
		t.Fatal(out)
	}
	for _, pipeline := range []struct {
		job, setup string
		want       []string
	}{
		{"bloodline-gate", "git checkout -q request; CI_MERGE_REQUEST_DIFF_BASE_SHA=fork CI_MERGE_REQUEST_TARGET_BRANCH_SHA=", []string{"warehouse/request.sql"}},
		{"bloodline-gate", "git checkout -q merged; CI_MERGE_REQUEST_DIFF_BASE_SHA=fork CI_MERGE_REQUEST_TARGET_BRANCH_SHA=main", []string{"warehouse/request.sql"}},
		{"bloodline-gate-target", "git checkout -q main", nil},
	} {
		out, failure := shell(append([]string{"rm -f code-quality.json", pipeline.setup}, jobs[pipeline.job].Script...)...)
		var issues []struct{ Location struct{ Path string } }
		text, err := os.ReadFile(filepath.Join(dir, "code-quality.json"))
		if err := errors.Join(err, json.Unmarshal(text, &issues)); err != nil {
			t.Fatalf("%s: %v\n%s", pipeline.setup, err, out)
		}
		var got []string
		for _, issue := range issues {
			got = append(got, issue.Location.Path)
		}
		if !slices.Equal(got, pipeline.want) || (failure != nil) != (len(got) > 0) {
			t.Errorf("%s: findings in %v, want %v (%v)", pipeline.setup, got, pipeline.want, failure)
		}
	}
}
