package accounting

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
)

// PostgreSQL sends a column in about the time that it takes to add it up twice, and far sooner than it carries fates back
// through joins. So the columns that the ledgers read are copied, if they fit, and the ledgers are drawn up in memory.
// The queries for the server are written first all the same: they say which columns are read, and what is refused
// or left out, which thus does not depend on the number of rows.

// fillFromCopy fills the parts that a copy of PostgreSQL's tables will do for. The others are left ready for the server.
func (a *audit) fillFromCopy(ctx context.Context, room int) error {
	server, isDatabase := a.store.(database)
	if !isDatabase || !server.ToBeCopied {
		return nil
	}
	if err := a.copyAndFill(ctx, server, room); err != nil {
		return err
	}
	server.ToBeCopied = false // the server's queries are quicker once it is known that there is no NaN
	clear(a.described)
	for i, p := range a.parts {
		if p.filled {
			continue
		}
		reopened, err := a.openPart(ctx, p.pipeline)
		if err != nil {
			return err
		}
		a.parts[i] = reopened
	}
	return nil
}

func (a *audit) copyAndFill(ctx context.Context, server database, room int) error {
	var queries []string
	for _, p := range a.parts {
		if p.ReadsWholeTables() { // a few partitions are better left to the server, which need not read the others
			queries = append(queries, p.script.Queries...)
		}
	}
	if len(queries) == 0 {
		return nil
	}
	script := strings.Join(queries, "\n")
	copied, err := server.Copy(ctx, server.descriptions, func(sql string) bool { return strings.Contains(script, sql) }, room)
	if err != nil { // the rows do not fit, say, or a column that only has the name of one that is read is forbidden
		return ctx.Err()
	}
	held := database{Dataset: copied.Dataset, room: room, texts: copied.Texts}
	onCopy := &session{jobs: a.jobs, store: held, described: map[string]*rowflow.Table{}, exact: true}
	for name, description := range copied.Tables {
		onCopy.described[name] = tableOf(description)
		onCopy.described[name].Copied = true
	}
	for i, p := range a.parts {
		if p.ReadsWholeTables() {
			a.parts[i] = cmp.Or(a.filledTwin(ctx, p, onCopy, held), p)
		}
	}
	return errors.Join(ctx.Err(), copied.Close())
}

// filledTwin draws up a part's ledgers from a copy. It gives nil if anything stands in the way,
// be it the room, a long decimal or a function: the server then does the work, or says what is wrong.
func (a *audit) filledTwin(ctx context.Context, p *part, onCopy *session, held database) *part {
	moved := *p.pipeline
	moved.session = onCopy
	twin, err := newPart(ctx, &moved, a.chosen)
	samePlace := func(x, y *rowflow.Error) bool { return x.File == y.File && x.Span == y.Span }
	if err != nil || !slices.EqualFunc(twin.Deferred, p.Deferred, samePlace) {
		return nil
	}
	done, err := twin.fillInMemory(ctx, held)
	if !done || err != nil {
		return nil
	}
	twin.filled, twin.Deferred = true, p.Deferred
	return twin
}
