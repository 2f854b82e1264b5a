//go:build unix

package accounting

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// storeRows is about a tenth of TPC-DS at scale 1. The calendar, the clock and the small tables do not shrink.
var storeRows = map[string]int{
	"store_sales": 288_000, "catalog_sales": 144_000, "web_sales": 72_000,
	"store_returns": 28_800, "catalog_returns": 14_400, "web_returns": 7_200,
	"inventory": 234_000, "item": 1_800, "customer": 10_000, "customer_address": 5_000,
	"customer_demographics": 192_080, "household_demographics": 7_200, "date_dim": 73_049, "time_dim": 86_400,
	"catalog_page": 11_718, "promotion": 300, "web_page": 60, "reason": 35, "web_site": 30,
	"income_band": 20, "ship_mode": 20, "store": 12, "call_center": 6, "warehouse": 5,
}

// referenced gives the table that a key refers to, by the end of its name.
var referenced = map[string]string{
	"time_sk": "time_dim", "item_sk": "item", "customer_sk": "customer", "addr_sk": "customer_address",
	"cdemo_sk": "customer_demographics", "hdemo_sk": "household_demographics", "catalog_page_sk": "catalog_page",
	"promo_sk": "promotion", "web_page_sk": "web_page", "reason_sk": "reason", "web_site_sk": "web_site", "band_sk": "income_band",
	"ship_mode_sk": "ship_mode", "store_sk": "store", "call_center_sk": "call_center", "warehouse_sk": "warehouse",
}

// integerRanges bounds the integers that queries choose by, by the end of their name. Others go up to 100.
var integerRanges = map[string][2]int{
	"_count": {0, 9}, "on_hand": {0, 1000}, "class_id": {1, 16}, "category_id": {1, 10},
	"birth_month": {1, 12}, "employees": {200, 300}, "_bound": {0, 200_000},
}

const (
	firstDay      = 2415022
	firstSalesDay = 2450816
	salesDays     = 1827
	linesOnOrder  = 10
	// A table with few rows takes the values that queries ask for in turn. Left to chance, none might pass, and a query would read nothing more.
	fewRows = 50
)

var (
	tableDDL  = regexp.MustCompile(`(?s)CREATE TABLE (\w+) \((.*?)\n\)`)
	columnDDL = regexp.MustCompile(`(\w+) ([a-z]+(?:\([\d,]+\))?)`)
	comparing = regexp.MustCompile(`(?i)(\w+)\s*(?:=|LIKE|IN\s*\()((?:\s*'[^']*'\s*,?)+)`)
	quoted    = regexp.MustCompile(`'([^']*)'`)
)

// storeData makes up rows for TPC-DS's schema. A text column takes the values that the queries compare it with, among others.
type storeData struct {
	random *rand.Rand
	texts  map[string][]string
}

// writeStoreData creates a SQLite file. Each dimension has its primary key.
func writeStoreData(t testing.TB, path, schema string, queries []storeQuery) {
	d := storeData{random: rand.New(rand.NewPCG(1, 0)), texts: map[string][]string{}}
	for _, q := range queries {
		for _, comparison := range comparing.FindAllStringSubmatch(q.SQL, -1) {
			for _, text := range quoted.FindAllStringSubmatch(comparison[2], -1) {
				d.addText(topicOf(comparison[1]), text[1])
				d.addText(strings.ToLower(comparison[1]), text[1])
			}
		}
	}
	db := must(sql.Open("sqlite3", path))(t)
	defer db.Close()
	tx := must(db.Begin())(t)
	for _, table := range tableDDL.FindAllStringSubmatch(schema, -1) {
		name, columns := table[1], columnDDL.FindAllStringSubmatch(strings.ToLower(table[2]), -1)
		isFact := name == "inventory" || strings.HasSuffix(name, "_sales") || strings.HasSuffix(name, "_returns")
		definition := table[2]
		if !isFact {
			definition = strings.Replace(definition, "bigint", "INTEGER PRIMARY KEY", 1)
		}
		must(tx.Exec("CREATE TABLE " + name + " (" + definition + ")"))(t)
		insert := must(tx.Prepare("INSERT INTO " + name + " VALUES (?" + strings.Repeat(", ?", len(columns)-1) + ")"))(t)
		for row := range storeRows[name] {
			values := make([]any, len(columns))
			for i, column := range columns {
				values[i] = d.value(name, column[1], column[2], row, isFact)
			}
			if !isFact && name != "date_dim" {
				values[0] = row + 1
			}
			must(insert.Exec(values...))(t)
		}
	}
	must(tx.Exec("ANALYZE"))(t)
	must(0, tx.Commit())(t)
}

func (d storeData) addText(about, compared string) {
	d.texts[about] = append(d.texts[about], strings.TrimSuffix(compared, "%"))
	slices.Sort(d.texts[about])
	d.texts[about] = slices.Compact(d.texts[about])
}

// topicOf is a column's name without its table's prefix.
func topicOf(column string) string {
	_, topic, _ := strings.Cut(strings.ToLower(column), "_")
	return topic
}

func (d storeData) value(table, column, declared string, row int, isFact bool) any {
	if v := calendar(column, row); v != nil {
		return v
	}
	if v := ofSale(table, column, row); v != nil {
		return v
	}
	if isFact && d.random.IntN(40) == 0 {
		return nil
	}
	for ending, other := range referenced {
		if strings.HasSuffix(column, "_"+ending) {
			return 1 + d.random.IntN(storeRows[other])
		}
	}
	switch {
	case strings.HasSuffix(column, "date_sk"):
		return firstSalesDay + d.random.IntN(salesDays)
	case strings.HasSuffix(column, "gmt_offset"):
		return -5 - d.random.IntN(4)
	case column == "i_manufact_id": // each of TPC-DS's thousand has some items
		return 1 + row%1000
	case column == "s_market_id":
		return 1 + row%10
	case storeRows[table] < fewRows && len(d.texts[column]) > 0:
		return d.texts[column][row%len(d.texts[column])]
	case strings.HasSuffix(column, "_amt") || strings.HasSuffix(column, "_amount"): // a price times a quantity
		return float64(d.random.IntN(20_000)*(1+d.random.IntN(100))) / 100
	case strings.HasSuffix(column, "profit"):
		return float64(d.random.IntN(400_000)-200_000) / 100
	case strings.HasPrefix(declared, "decimal"):
		return float64(d.random.IntN(20_000)) / 100
	case declared == "date":
		return time.Date(1998, 1, d.random.IntN(salesDays), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	case strings.HasSuffix(declared, "int"):
		return d.integer(column)
	case strings.HasSuffix(column, "_id"):
		return fmt.Sprintf("ID%014d", row)
	case declared == "char(1)" && len(d.texts[topicOf(column)]) < 2:
		return []string{"Y", "N"}[d.random.IntN(2)]
	}
	known := d.texts[topicOf(column)]
	if len(known) == 0 {
		return fmt.Sprint(topicOf(column), d.random.IntN(200))
	}
	if i := d.random.IntN(len(known) + 1); i < len(known) {
		return known[i]
	}
	return "other"
}

func (d storeData) integer(column string) int {
	for ending, bounds := range integerRanges {
		if strings.HasSuffix(column, ending) {
			return bounds[0] + d.random.IntN(bounds[1]-bounds[0]+1)
		}
	}
	return 1 + d.random.IntN(100)
}

// ofSale gives the columns that the lines of an order share, or that a return shares with its sale. It is nil for others.
func ofSale(table, column string, row int) any {
	switch items := storeRows["item"]; {
	case column == "inv_item_sk":
		return 1 + row%items
	case column == "inv_date_sk":
		return firstSalesDay + row/items*14
	case strings.HasSuffix(table, "_returns"):
		row *= 10
	case !strings.HasSuffix(table, "_sales"):
		return nil
	}
	order := row / linesOnOrder
	shared := rand.New(rand.NewPCG(uint64(order), 0))
	customer, day, item := shared.IntN(storeRows["customer"]), shared.IntN(salesDays), shared.IntN(storeRows["item"])
	switch {
	case strings.HasSuffix(column, "_number"):
		return order + 1
	case strings.HasSuffix(column, "item_sk"):
		return 1 + (item+row%linesOnOrder*97)%storeRows["item"]
	case strings.HasSuffix(column, "customer_sk"):
		return 1 + customer
	case strings.HasSuffix(column, "sold_date_sk"):
		return firstSalesDay + day
	case strings.HasSuffix(column, "date_sk"):
		return firstSalesDay + day + row%90
	}
	return nil
}

// calendar gives the columns of date_dim and time_dim that follow from the row's number. It is nil for others.
func calendar(column string, row int) any {
	day := time.Date(1900, 1, 2+row, 0, 0, 0, 0, time.UTC)
	quarter := (int(day.Month()) + 2) / 3
	switch column {
	case "d_date_sk":
		return firstDay + row
	case "d_date":
		return day.Format(time.DateOnly)
	case "d_year":
		return day.Year()
	case "d_qoy":
		return quarter
	case "d_moy":
		return int(day.Month())
	case "d_dom":
		return day.Day()
	case "d_dow":
		return int(day.Weekday())
	case "d_day_name":
		return day.Weekday().String()
	case "d_quarter_name":
		return fmt.Sprintf("%dQ%d", day.Year(), quarter)
	case "d_month_seq":
		return (day.Year()-1900)*12 + int(day.Month()) - 1
	case "d_week_seq":
		return row/7 + 1
	case "t_time":
		return row
	case "t_hour":
		return row / 3600
	case "t_minute":
		return row / 60 % 60
	}
	return nil
}
