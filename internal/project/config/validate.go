package config

import (
	"errors"
	"strings"
)

func (v *Variable) validate() error {
	switch {
	case v.LatestPartition && (v.RunDate != "" || v.Value != ""):
		return errors.New("latest_partition goes with neither value nor run_date")
	case v.RunDate == "" && v.OffsetDays != 0:
		return errors.New("offset_days needs run_date")
	case v.RunDate != "" && v.Value != "":
		return errors.New("give either a value or run_date")
	}
	return nil
}

func (m *Mask) validate() error {
	switch {
	case (m.Tag == "") == (m.Column == ""):
		return errors.New("a mask names either a tag or a column")
	case m.Method == "custom" && strings.TrimSpace(m.Expression) == "":
		return errors.New("the method custom needs an expression")
	case m.Method != "custom" && m.Expression != "":
		return errors.New("only the method custom takes an expression")
	}
	return nil
}
