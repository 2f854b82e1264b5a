package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/drift"
	"github.com/bloodline-sql/bloodline/internal/drift/document"
	"github.com/bloodline-sql/bloodline/internal/drift/schema"
)

func (a *app) driftCommand() *cobra.Command {
	return group("drift", "Find changes in JSON and XML sources, and the columns that they break",
		`  bloodline drift learn events/monday --out events.baseline.json
  bloodline drift check events/tuesday --baseline events.baseline.json --column ods.events.body
  bloodline drift diff old.xml new.xml`,
		a.driftLearnCommand(), a.driftCheckCommand(), a.driftDiffCommand())
}

// documentFlags say how files are cut into documents.
type documentFlags struct {
	record string
	maxMiB uint32
}

func (f *documentFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.record, "record", "", "the documents are the XML elements, or the items of the top-level JSON key, of this `NAME`")
	cmd.Flags().Uint32Var(&f.maxMiB, "max-size", document.DefaultMaxSize>>20, "skip a document that takes more than this many `MiB`")
}

func (a *app) documentSource(paths []string, flags documentFlags) (drift.Source, error) {
	files, passedOver, err := document.Files(paths)
	if len(passedOver) > 0 {
		a.driftNote("passed over %s for the extension, such as %s; name one to have it read", report.Count(len(passedOver), "file"), passedOver[0])
	}
	return drift.Source{Files: files, Stdin: a.stdin,
		Options: document.Options{Record: flags.record, MaxSize: int64(flags.maxMiB) << 20}}, err
}

func thresholdFlags(cmd *cobra.Command, t *schema.Thresholds) {
	flags := cmd.Flags()
	flags.Float64Var(&t.Mandatory, "mandatory", t.Mandatory, "a node is mandatory from this `SHARE` of the documents")
	flags.Float64Var(&t.OptionalMin, "optional-min", t.OptionalMin, "a mandatory node has become optional from this `SHARE`")
	flags.Float64Var(&t.OptionalMax, "optional-max", t.OptionalMax, "a mandatory node has become optional up to this `SHARE`")
	flags.Float64Var(&t.Gone, "gone", t.Gone, "a node is gone under this `SHARE`")
	flags.Float64Var(&t.ErrorRate, "error-rate", t.ErrorRate, "the `SHARE` of documents that get any one node wrong by mistake")
}

func (a *app) driftNote(format string, args ...any) {
	fmt.Fprintln(a.stderr, "note:", report.Plain(fmt.Sprintf(format, args...)))
}

// reportIntake locates the malformed documents, and fails if there were no others: reading nothing must not look like finding no drift.
func (a *app) reportIntake(intake drift.Intake, format string) error {
	if format == "text" || intake.Documents == 0 {
		report.Diagnostics(a.stderr, intake.Diagnostics)
		if more := intake.Malformed - len(intake.Diagnostics); more > 0 {
			a.driftNote("and %s more", report.Number(more))
		}
	}
	switch {
	case intake.Documents > 0:
		return nil
	case intake.Malformed > 0:
		return fmt.Errorf("no document could be read: %s", report.Count(intake.Malformed, "malformed document"))
	}
	return errors.New("the input holds no documents")
}

func describeIntake(intake drift.Intake) string {
	text := report.Count(intake.Documents, "document")
	if intake.Malformed > 0 {
		text += fmt.Sprintf(" (%s more malformed)", report.Number(intake.Malformed))
	}
	return text
}

func readBaseline(path string) (*schema.Graph, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no baseline %s; make one with 'bloodline drift learn'", path)
	} else if err != nil {
		return nil, err
	}
	graph, err := schema.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return graph, nil
}

func writeBaseline(path string, graph *schema.Graph) error {
	data, err := graph.Encode()
	if err != nil {
		return err
	}
	return replaceWhole(path, data)
}

// replaceWhole writes a file so that a crash leaves either the old content or the new.
func replaceWhole(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, mode)
	} else if err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return os.Rename(file.Name(), path)
}

func percent(share float64) string {
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*share), ".0") + "%"
}
