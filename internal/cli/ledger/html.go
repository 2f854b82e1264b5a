package ledger

import (
	_ "embed" // for the page
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/iqlbridge"
)

//go:embed page.html
var pageSource string

// HTML writes one page that needs no other file. It draws each ledger as a stream from which the dropped rows branch off.
func HTML(w io.Writer, accounts *iqlbridge.Accounts, summaries bool) error {
	page, err := template.New("page").Funcs(template.FuncMap{"among": slices.Contains[[]int]}).Parse(pageSource)
	if err != nil {
		return err
	}
	type section struct {
		Sheet  sheet
		Stream *stream
	}
	var sections []section
	for _, s := range sheets(accounts, summaries) {
		sections = append(sections, section{s, draw(s.ledger)})
	}
	return page.Execute(w, struct {
		Accounts *iqlbridge.Accounts
		Sections []section
	}{accounts, sections})
}

// stream is a Sankey diagram of a ledger, drawn from the top down. Widths are in proportion to rows.
type stream struct {
	Height  float64
	Ribbons []ribbon
}

type ribbon struct {
	// Class is in, dropped, taken or used.
	Class, Path   string
	Label, Detail string
	Y             float64
}

// The measures of a stream, in pixels. Labels start just beyond the reach of the branches.
const (
	fullWidth = 200.0
	reach     = 270.0
	spacing   = 54.0
	thickest  = 30.0
)

func draw(l *iqlbridge.Ledger) *stream {
	if l == nil || l.In.Rows <= 0 {
		return nil
	}
	width := func(rows int) float64 {
		if rows <= 0 {
			return 0
		}
		return max(1, fullWidth*float64(rows)/float64(l.In.Rows)) // a single row still shows
	}
	share := func(rows int) string {
		return fmt.Sprintf("%s (%.3g%%)", report.Count(rows, "row"), 100*float64(rows)/float64(l.In.Rows))
	}
	band := func(rows int, top float64) string {
		return fmt.Sprintf("M0 %.1fh%.1fv%.1fH0z", top, width(rows), spacing+0.5)
	}
	s := &stream{Ribbons: []ribbon{{
		Class:  "in",
		Path:   band(l.In.Rows, 0),
		Label:  report.Count(l.In.Rows, "row") + " in",
		Detail: l.Table,
		Y:      spacing / 2,
	}}}
	left, top := l.In.Rows, spacing
	for _, drop := range l.Dropped {
		left -= drop.Rows
		outer, inner := width(left), width(left)+width(drop.Rows)
		y, half := top+spacing/2, min(thickest, width(drop.Rows))/2
		path := fmt.Sprintf("M%.1f %.1fQ%.1[1]f %.1[3]f %.1[4]f %.1[3]fV%.1[5]fQ%.1[6]f %.1[5]f %.1[6]f %.1[2]fz", outer, top, y+half, reach, y-half, inner)
		class := "dropped"
		if drop.Accounted {
			class = "taken"
		}
		s.Ribbons = append(s.Ribbons, ribbon{Class: "in", Path: band(left, top)}, ribbon{
			Class:  class,
			Path:   path,
			Label:  share(drop.Rows) + " dropped at " + place(drop.File, drop.Line),
			Detail: reason(drop),
			Y:      y,
		})
		top += spacing
	}
	s.Ribbons, s.Height = append(s.Ribbons, ribbon{
		Class:  "used",
		Path:   band(l.Used.Rows, top),
		Label:  share(l.Used.Rows) + " used",
		Detail: l.Target,
		Y:      top + spacing/2,
	}), top+spacing
	return s
}
