package sqlgen

import (
	"crypto/md5"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// sqliteValue is what the driver passes and takes: nil, int64, float64, string or []byte.
type sqliteValue = any

// arguments are those of one call. None is NULL.
type arguments []sqliteValue

func (a arguments) text(i int) string {
	switch v := a[i].(type) {
	case string:
		return v
	case []byte:
		return string(v)
	}
	return fmt.Sprint(a[i])
}

func (a arguments) number(i int) float64 {
	if n, ok := a[i].(int64); ok {
		return float64(n)
	}
	n, _ := a[i].(float64)
	return n
}

// SupplyFunctions gives a SQLite connection the functions that the generated SQL
// calls hive_*, and a lower and an upper that know more than ASCII.
func SupplyFunctions(conn *sql.Conn) error {
	return conn.Raw(func(driver any) error {
		sqlite, ok := driver.(*sqlite3.SQLiteConn)
		if !ok {
			return errors.New("the connection is not to SQLite")
		}
		for name, function := range sqliteFunctions() {
			err := sqlite.RegisterFunc(name, func(args ...sqliteValue) sqliteValue {
				// The driver passes NULL as a nil []byte.
				if slices.ContainsFunc(args, func(v sqliteValue) bool { bytes, is := v.([]byte); return v == nil || is && bytes == nil }) {
					return nil
				}
				return function(args)
			}, true)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

var javaGroup = regexp.MustCompile(`\\.|\$\d`)

func sqliteFunctions() map[string]func(arguments) sqliteValue {
	compiled := map[string]*regexp.Regexp{}
	pattern := func(a arguments) *regexp.Regexp {
		text := a.text(1)
		if compiled[text] == nil {
			compiled[text] = regexp.MustCompile(text) // checkPattern has passed it
		}
		return compiled[text]
	}
	lower, upper := cases.Lower(language.Und), cases.Upper(language.Und)
	day, moment := regexp.MustCompile(datePattern+dateEnd), regexp.MustCompile(datePattern+timeEnd)
	return map[string]func(arguments) sqliteValue{
		"lower":            func(a arguments) sqliteValue { return lower.String(a.text(0)) },
		"upper":            func(a arguments) sqliteValue { return upper.String(a.text(0)) },
		"hive_glob":        func(a arguments) sqliteValue { return glob(a.text(0), a.text(1)) },
		"hive_rlike":       func(a arguments) sqliteValue { return pattern(a).MatchString(a.text(0)) },
		"hive_date":        func(a arguments) sqliteValue { return parseTime(day, a.text(0), time.DateOnly) },
		"hive_timestamp":   func(a arguments) sqliteValue { return parseTime(moment, a.text(0), time.DateTime+".999999") },
		"hive_double_text": func(a arguments) sqliteValue { return javaDouble(a.number(0)) },
		"hive_pow":         func(a arguments) sqliteValue { return math.Pow(a.number(0), a.number(1)) },
		"hive_pad":         pad,
		"hive_ln": func(a arguments) sqliteValue {
			if a.number(0) <= 0 {
				return nil
			}
			return math.Log(a.number(0))
		},
		"hive_md5": func(a arguments) sqliteValue {
			sum := md5.Sum([]byte(a.text(0)))
			return hex.EncodeToString(sum[:])
		},
		"hive_reverse": func(a arguments) sqliteValue {
			runes := []rune(a.text(0))
			slices.Reverse(runes)
			return string(runes)
		},
		"hive_split": func(a arguments) sqliteValue {
			list, _ := json.Marshal(pattern(a).Split(a.text(0), -1)) // strings always encode
			return string(list)
		},
		"hive_regexp_replace": func(a arguments) sqliteValue {
			return pattern(a).ReplaceAllString(a.text(0), javaGroup.ReplaceAllStringFunc(a.text(2), func(part string) string {
				if part[0] == '$' {
					return "${" + part[1:] + "}"
				}
				return strings.ReplaceAll(part[1:], "$", "$$")
			}))
		},
		"hive_regexp_extract": func(a arguments) sqliteValue {
			if groups, i := pattern(a).FindStringSubmatch(a.text(0)), int(a.number(2)); i >= 0 && i < len(groups) {
				return groups[i]
			}
			return ""
		},
		"hive_substring_index": substringIndex,
	}
}

func substringIndex(a arguments) sqliteValue {
	parts, count := strings.Split(a.text(0), a.text(1)), int(a.number(2))
	switch {
	case a.text(1) == "":
		return ""
	case count >= 0:
		return strings.Join(parts[:min(count, len(parts))], a.text(1))
	}
	return strings.Join(parts[max(0, len(parts)+count):], a.text(1))
}

func pad(a arguments) sqliteValue {
	text, filler, length := []rune(a.text(0)), []rune(a.text(2)), int(min(max(a.number(1), 0), longestSQL))
	if length <= len(text) || len(filler) == 0 {
		return string(text[:min(length, len(text))])
	}
	padding := string(slices.Repeat(filler, length/len(filler)+1)[:length-len(text)])
	if a.number(3) == 1 {
		return padding + string(text)
	}
	return string(text) + padding
}

func parseTime(pattern *regexp.Regexp, text, layout string) sqliteValue {
	groups := pattern.FindStringSubmatch(text)
	if groups == nil {
		return nil
	}
	parts := []float64{0, 1, 1, 0, 0, 0}
	for i, group := range groups[1:] {
		if n, err := strconv.ParseFloat(group, 64); err == nil {
			parts[i] = n
		}
	}
	t := time.Date(int(parts[0]), time.Month(parts[1]), int(parts[2]), int(parts[3]), int(parts[4]), 0, int(math.Round(parts[5]*1e6))*1000, time.UTC)
	if t.Day() != int(parts[2]) {
		return nil
	}
	return t.Format(layout)
}

// javaDouble writes a double as Java does: 1.0, 0.001, 1.0E7.
func javaDouble(n float64) string {
	format := byte('f')
	if n != 0 && (math.Abs(n) < 1e-3 || math.Abs(n) >= 1e7) {
		format = 'E'
	}
	mantissa, exponent, scientific := strings.Cut(strconv.FormatFloat(n, format, -1, 64), "E")
	if !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	if power, err := strconv.Atoi(exponent); scientific && err == nil {
		return mantissa + "E" + strconv.Itoa(power)
	}
	return mantissa
}
