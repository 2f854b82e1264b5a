package render

import (
	"io"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/gate"
)

// GitLab writes a Code Quality report. Waived findings are in it as "info".
func GitLab(w io.Writer, r *gate.Report) error {
	type issue struct {
		Description string `json:"description"`
		CheckName   string `json:"check_name"`
		Fingerprint string `json:"fingerprint"`
		Severity    string `json:"severity"`
		Location    struct {
			Path  string `json:"path"`
			Lines struct {
				Begin int `json:"begin"`
			} `json:"lines"`
		} `json:"location"`
	}
	issues := []issue{}
	for _, f := range slices.Concat(r.Findings, r.Waived) {
		one := issue{Description: report.Plain(f.Message), CheckName: f.Rule, Fingerprint: f.Fingerprint, Severity: "minor"}
		one.Location.Path, one.Location.Lines.Begin = r.Prefix+f.File, f.Line
		if f.Waiver != "" {
			one.Severity, one.Description = "info", report.Plain("waived ("+f.Waiver+"): "+f.Message)
		} else if f.Severity == source.Error {
			one.Severity = "critical"
		}
		issues = append(issues, one)
	}
	return report.JSON(w, issues)
}
