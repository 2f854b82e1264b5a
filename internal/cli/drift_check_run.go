package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/drift"
	"github.com/bloodline-sql/bloodline/internal/drift/document"
)

// prepareChecker ties the checker to a column's readers, and gives it the evidence of earlier runs.
func (a *app) prepareChecker(checker *drift.Checker, f driftCheckFlags) error {
	if f.column != "" {
		lineage, err := a.driftLineage()
		if err != nil {
			return err
		}
		if err := checker.Tie(lineage, f.column); err != nil {
			return err
		}
	}
	if f.state == "" {
		return nil
	}
	state, err := os.ReadFile(f.state)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(state) == 0 {
		return nil
	} else if err != nil {
		return err
	}
	if err := checker.Resume(state); err != nil {
		return fmt.Errorf("%s: %w", f.state, err)
	}
	return nil
}

// feedChecker reads the documents. A live stream has no end, so there the immediate
// mode announces each decision at once, and an interrupt ends the run in good order.
func (a *app) feedChecker(cmd *cobra.Command, checker *drift.Checker, source drift.Source, mode drift.Mode) (drift.Intake, error) {
	if mode != drift.Immediate || !slices.Contains(source.Files, document.Stdin) {
		return source.Read(cmd.Context(), checker.Add)
	}
	checker.OnDecision(func(change drift.Change) {
		a.driftNote("%s %s: %s", change.Kind, change.Path, strings.Join(append([]string{describeChange(change)}, change.Downstream...), "; "))
	})
	ctx, stop := interruptible(cmd)
	defer stop()
	stdin, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, a.stdin)
		feed.CloseWithError(err)
	}()
	context.AfterFunc(ctx, func() { feed.CloseWithError(ctx.Err()) })
	source.Stdin = stdin
	intake, err := source.Read(ctx, checker.Add)
	if errors.Is(err, context.Canceled) {
		err = nil
	}
	return intake, err
}

// saveCheck writes the baseline before the state, which can tell if it missed the update.
func (a *app) saveCheck(checker *drift.Checker, outcome drift.Outcome, f driftCheckFlags) error {
	accepted := f.update && outcome.Decided() > 0
	if accepted {
		if err := writeBaseline(f.baseline, outcome.Updated); err != nil {
			return err
		}
		a.driftNote("accepted %s into %s", report.Count(outcome.Decided(), "change"), f.baseline)
	}
	if f.state == "" {
		return nil
	}
	state, err := checker.State(accepted)
	if err != nil {
		return err
	}
	return replaceWhole(f.state, state)
}
