package render

import (
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/gate"
)

// The part of SARIF 2.1.0 that code hosts read.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		FullDescription  sarifText `json:"fullDescription"`
		Help             sarifText `json:"help"`
	}
	sarifResult struct {
		RuleID              string             `json:"ruleId"`
		Level               string             `json:"level"`
		Message             sarifText          `json:"message"`
		Locations           []sarifLocation    `json:"locations"`
		RelatedLocations    []sarifLocation    `json:"relatedLocations,omitempty"`
		PartialFingerprints map[string]string  `json:"partialFingerprints"`
		CodeFlows           []sarifCodeFlow    `json:"codeFlows,omitempty"`
		Suppressions        []sarifSuppression `json:"suppressions,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
		Message *sarifText `json:"message,omitempty"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
	sarifCodeFlow struct {
		ThreadFlows [1]struct {
			Locations []sarifStep `json:"locations"`
		} `json:"threadFlows"`
	}
	sarifStep struct {
		Location sarifLocation `json:"location"`
	}
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Justification string `json:"justification"`
	}
)

// sarifMessage escapes what SARIF would take for a link or a placeholder.
func sarifMessage(text string) sarifText {
	return sarifText{strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(report.Plain(text))}
}

// SARIF writes the findings for GitHub's code scanning. Waived ones are suppressed
// and, since GitHub ignores that, are also only notes.
func SARIF(w io.Writer, r *gate.Report) error {
	locate := func(at gate.Place, label string) (l sarifLocation) {
		l.Physical.Artifact.URI = (&url.URL{Path: r.Prefix + at.File}).String()
		l.Physical.Region = (sarifRegion{StartLine: at.Line, StartColumn: 1, EndLine: at.Line, EndColumn: max(r.LineLengths[at.WholeLine()], 1) + 1})
		if label != "" {
			l.Message = new(sarifMessage(label))
		}
		return l
	}
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver.Name = "bloodline"
	for _, rule := range gate.Rules {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{
			ID:               rule.Name,
			ShortDescription: sarifText{rule.Summary},
			FullDescription:  sarifText{rule.Summary + " " + rule.Help},
			Help:             sarifText{rule.Help},
		})
	}
	for _, f := range slices.Concat(r.Findings, r.Waived) {
		result := sarifResult{
			RuleID: f.Rule, Level: string(f.Severity), Message: sarifMessage(f.Message), Locations: []sarifLocation{locate(f.Place, "")},
			PartialFingerprints: map[string]string{"primaryLocationLineHash": f.Fingerprint},
		}
		if f.Victim != nil {
			result.RelatedLocations = []sarifLocation{locate(*f.Victim, "what the change harms")}
		}
		if len(f.Path) > 0 {
			result.CodeFlows = make([]sarifCodeFlow, 1)
			for _, hop := range f.Path {
				steps := &result.CodeFlows[0].ThreadFlows[0].Locations
				*steps = append(*steps, sarifStep{locate(hop.Place, hop.Name)})
			}
		}
		if f.Waiver != "" {
			result.Level, result.Message = "note", sarifMessage("waived ("+f.Waiver+"): "+f.Message)
			result.Suppressions = []sarifSuppression{{"inSource", f.Waiver}}
		}
		run.Results = append(run.Results, result)
	}
	return report.JSON(w, sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}})
}
