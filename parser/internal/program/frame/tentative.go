package frame

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// tentative is a call that is a step if its receiver, which is not known, turns out to be a DataFrame. In
//
//	vendor.load().select("id", "n").groupby("id").agg(F.sum("n"))
//
// only the last call shows that, and the two before it are then carried out.
type tentative struct {
	call *call
	// result is nil until it has been carried out.
	result *value
}

// Attribute implements pyeval.Object.
func (*tentative) Attribute(*call) *value { return nil }

// Method implements pyeval.Object.
func (*tentative) Method(*call) *value { return nil }

var (
	plainSteps = strings.Fields("groupby rollup cube alias as distinct limit cache persist coalesce fillna dropna drop_duplicates")
	// groupSteps are steps only after a grouping.
	groupSteps = strings.Fields("pivot count sum avg mean min max")
	groupings  = strings.Fields("groupBy groupby rollup cube pivot")
)

// Tentative gives the result of a call that nothing knows, or nil if it cannot be a step of a DataFrame.
func (s *Session) Tentative(c *call) *value {
	if !c.Receiver.Is(pyeval.Unknown) || c.Receiver.Library != "" || isColumn(c.Receiver) {
		return nil
	}
	earlier, _ := pyeval.As[*tentative](c.Receiver)
	isGrouped := earlier != nil && slices.Contains(groupings, earlier.call.Method)
	isStep := slices.Contains(sharedMethods, c.Method) || slices.Contains(plainSteps, c.Method) || isGrouped && slices.Contains(groupSteps, c.Method)
	if !isStep {
		return nil
	}
	return &value{Name: c.Text, Object: &tentative{call: new(*c)}, Rows: s.in.RowsOf(append(slices.Clip(c.All()), c.Receiver)...)}
}

// Writer gives the write or writeStream of a value that some tentative calls make. It returns nil for any other attribute.
func (s *Session) Writer(read *call) *value {
	if _, isTentative := pyeval.As[*tentative](read.Receiver); !isTentative || read.Method != "write" && read.Method != "writeStream" {
		return nil
	}
	return s.frameOf(read.Receiver, read).output(read)
}

// confirmedAlias gives the Column of one such as vendor.mask("email").alias("a"), once a step takes it. Any other value stays as it is.
func (b *builder) confirmedAlias(v *value) *value {
	step, ok := pyeval.As[*tentative](v)
	if !ok || step.call.Method != "alias" && step.call.Method != "as" || !step.call.Arg(0).Is(pyeval.String) {
		return v
	}
	own := b.build(b.call)
	made := own.apply("function", own.column(step.call.Receiver))
	if rows := step.call.Receiver.Rows; rows != nil {
		made.Args = append(made.Args, own.fromDriver(rows))
	}
	return b.named(own.done(made), step.call.Args[0])
}

// confirmed gives the frame or the groups that some tentative calls make. Any other value stays as it is.
func (s *Session) confirmed(v *value) *value {
	step, ok := pyeval.As[*tentative](v)
	if !ok {
		return v
	}
	if step.result == nil {
		step.result = s.unknownMethod(step.call)
	}
	if !step.result.Is(pyeval.Hosted) {
		return &value{Name: v.Name, Origin: v.Origin, Rows: v.Rows}
	}
	return step.result
}
