// Package ranger reads and writes the policy exports of Apache Ranger's Hive service.
package ranger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

// The values of a policy's type.
const (
	accessPolicy = iota
	maskPolicy
	rowFilterPolicy
)

// anyUser stands, in a list of users, for whoever asks.
const anyUser = "{USER}"

// everyone is the group that every user is in.
const everyone = "public"

const maskNone = "MASK_NONE"

var maskTypes = map[policy.Method]string{
	policy.Redact: "MASK", policy.ShowFirst4: "MASK_SHOW_FIRST_4", policy.ShowLast4: "MASK_SHOW_LAST_4", policy.Hash: "MASK_HASH",
	policy.Year: "MASK_DATE_SHOW_YEAR", policy.Nullify: "MASK_NULL", policy.Custom: "CUSTOM",
}

type export struct {
	Policies []rangerPolicy `json:"policies"`
	// The rest comes with a download for a plugin.
	Service     string          `json:"serviceName,omitempty"`
	TagPolicies *export         `json:"tagPolicies,omitempty"`
	Zones       map[string]zone `json:"securityZones,omitempty"`
}

// zone is a security zone. For its resources, its own policies hold and no others.
type zone struct {
	Resources []map[string][]string `json:"resources"`
	Policies  []rangerPolicy        `json:"policies"`
}

type rangerPolicy struct {
	Service     string              `json:"service,omitempty"`
	Zone        string              `json:"zoneName,omitempty"`
	Name        string              `json:"name"`
	Description string              `json:"description,omitempty"`
	Enabled     *bool               `json:"isEnabled"`
	Type        int                 `json:"policyType"`
	Priority    int                 `json:"policyPriority,omitempty"`
	Resources   map[string]resource `json:"resources"`

	Allow           []item `json:"policyItems,omitempty"`
	Deny            []item `json:"denyPolicyItems,omitempty"`
	AllowExceptions []item `json:"allowExceptions,omitempty"`
	DenyExceptions  []item `json:"denyExceptions,omitempty"`
	Masks           []item `json:"dataMaskPolicyItems,omitempty"`
	RowFilters      []item `json:"rowFilterPolicyItems,omitempty"`
	DenyAllElse     bool   `json:"isDenyAllElse,omitempty"`

	Schedules           []json.RawMessage     `json:"validitySchedules,omitempty"`
	Conditions          []json.RawMessage     `json:"conditions,omitempty"`
	AdditionalResources []map[string]resource `json:"additionalResources,omitempty"`
}

type resource struct {
	Values   []string `json:"values"`
	Excludes bool     `json:"isExcludes"`
}

type item struct {
	Accesses   []access          `json:"accesses"`
	Users      []string          `json:"users"`
	Groups     []string          `json:"groups"`
	Roles      []string          `json:"roles"`
	Conditions []json.RawMessage `json:"conditions,omitempty"`
	Mask       *maskInfo         `json:"dataMaskInfo,omitempty"`
	RowFilter  *rowFilterInfo    `json:"rowFilterInfo,omitempty"`
}

type access struct {
	Type    string `json:"type"`
	Allowed *bool  `json:"isAllowed"`
}

type maskInfo struct {
	Type       string `json:"dataMaskType"`
	Expression string `json:"valueExpr,omitempty"`
}

type rowFilterInfo struct {
	Expression string `json:"filterExpr"`
}

func (p *rangerPolicy) items() []item {
	return slices.Concat(p.Allow, p.Deny, p.AllowExceptions, p.DenyExceptions, p.Masks, p.RowFilters)
}

// decode reads an export, or the bare list of policies that Ranger's REST API gives.
func decode(name string, content []byte) (*export, error) {
	text, err := textfile.Decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	e := &export{}
	if bytes.HasPrefix(bytes.TrimSpace([]byte(text)), []byte("[")) {
		err = json.Unmarshal([]byte(text), &e.Policies)
	} else {
		err = json.Unmarshal([]byte(text), e)
	}
	place := func(offset int64) string {
		return source.NewFile(name, text).Locate(source.Diagnostic{Span: source.Span{Start: int32(offset - 1)}}).Place()
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s: this is not JSON: %w", place(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil, fmt.Errorf("%s: %s cannot be a JSON %s", place(wrong.Offset), wrong.Field, wrong.Value)
	}
	if err != nil || e.Policies == nil && e.Zones == nil && e.TagPolicies == nil {
		return nil, fmt.Errorf(`%s: this is not an export of Ranger's policies: it has no list "policies"`, name)
	}
	return e, nil
}
