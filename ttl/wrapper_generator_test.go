//go:build engines

package ttl_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// wrapper is a generated job that reads one table. Its files are in a folder of that table's name.
type wrapper struct {
	table string
	files map[string]string
	// entries are the files that a scheduler starts, each with any variables that it sets.
	entries []string
	// hidden is true if what it reads depends on something outside its files.
	hidden bool
}

type generator struct {
	*rand.Rand
	*wrapper
}

func (g *generator) pick(options ...string) string { return options[g.IntN(len(options))] }

// fill puts a small number for each N, a larger one for each L, and a weekday from 1 to 7 for each W, where they stand after a #.
func (g *generator) fill(template string) string {
	for _, field := range []struct {
		name string
		most int
	}{{"#N", 3}, {"#L", 90}, {"#W", 7}} {
		for strings.Contains(template, field.name) {
			template = strings.Replace(template, field.name, fmt.Sprint(1+g.IntN(field.most)), 1)
		}
	}
	return template
}

func (g *generator) query(since string) string {
	return "SELECT sum(amount) FROM ods." + g.table + " WHERE " + g.fill(g.pick(
		"dt >= '"+since+"'", "dt = '"+since+"'", "dt >= date_sub('"+since+"', #N)"))
}

func (g *generator) shellDate() string {
	return g.fill(g.pick(
		`$(date -d "-#L day" +%F)`, "`date -d '#L days ago' +%Y-%m-%d`", `$(date --date="#N weeks ago" +%F)`, `$(date -d yesterday +%F)`,
		`$(date +%Y-%m-01)`, `$(date +%Y-%m)-01`, `$(date +%Y)-01-01`, `$(date -d "$(date +%Y-%m-01) -#N month" +%F)`,
		`$(date -d "$(date +%Y%m01) -1 day" +%Y-%m-01)`, `$(date -d "$(date -d "-#N day" +%Y-%m)-15 last month" +%F)`,
		`$(date -d "last `+g.pick("monday", "friday", "sunday")+`" +%F)`, `$(date -d "last monday -#N week" +%F)`,
		`$(date -d "-$(( $(date +%u) - 1 )) days" +%F)`, `$(date -d "$(date +%w) days ago" +%F)`, `$(date -d "-$(date +%d) day" +%F)`,
		`$(date -d @$(( $(date +%s) - 86400 * #W )) +%F)`, `$(date -d "-$(expr #L \* 2 + 1) day" +%F)`))
}

func (g *generator) shellTest() string {
	return g.fill(g.pick(
		`[ $(date +%u) = #W ]`, `[ "$(date +%u)" -ne #W ]`, `[[ $(date +%d) == 01 ]]`, `[ $(date +%-d) -le #W ]`, `(( 10#$(date +%d) % 10 == 0 ))`,
		`[ "$(date -d tomorrow +%d)" = "01" ]`, `[ $(date +%m%d) = 0101 ]`, `test $(date +%w) -eq 0 -o $(date +%w) -eq 6`, `! [ $(date +%u) -lt 6 ]`,
		`[[ $(date +%u) == #W && $(date +%-d) -le 7 ]]`, `[ "$(date +%a)" = Sun ]`))
}

// shellQuery hands the query to the client in one of its ways.
func (g *generator) shellQuery(since string) string {
	switch g.IntN(4) {
	case 0:
		g.files["job.sql"] = g.query("${since}") + ";\n"
		return `hive -S --hivevar since="` + since + `" -f job.sql`
	case 1:
		return `sql="` + g.query(since) + "\"\nhive -e \"$sql\""
	}
	return `hive -e "` + g.query(since) + `"`
}

// shellSince sets $since in one of many ways.
func (g *generator) shellSince() string {
	a, b, test := g.shellDate(), g.shellDate(), g.shellTest()
	return g.fill(g.pick(
		"since="+a,
		"if "+test+"; then\n  since="+a+"\nelse\n  since="+b+"\nfi",
		"since="+a+"\n"+test+" && since="+b,
		test+" || exit 0\nsince="+a,
		"case $(date +%u) in\n  6|7) since="+a+" ;;\n  *) since="+b+" ;;\nesac",
		"window() {\n  if "+test+"; then\n    echo "+a+"\n    return\n  fi\n  echo "+b+"\n}\nsince=$(window)",
		"if "+test+"; then days=#L; else days=#N; fi\nbase="+a+"\nsince=$(date -d \"$base -$days day\" +%F)",
		"days=#L\nshort() { local days=1; echo $days; }\nshort >/dev/null\n(days=2)\nsince=$(date -d \"$days days ago\" +%F)"))
}

func (g *generator) shell() {
	const back = "since=$(date -d \"-$days day\" +%F)\n"
	query := g.shellQuery("$since")
	g.entries = []string{"job.sh"}
	var job string
	switch g.IntN(12) {
	case 0:
		job = g.pick("for ((days = 1; days <= #W; days++))", "for days in $(seq #W -1 1)", "for days in {0..#W}") + "; do\n" + back + query + "\ndone"
	case 1:
		job = "days=#W\nwhile [ $days -ge 0 ]; do\n" + back + query + "\n" + g.pick("days=$((days - 1))", "let days--", "((days -= 2))") + "\ndone"
	case 2:
		job = "since=$(date -d \"" + g.pick("-#W day", "last monday") + "\" +%F)\nend=$(date +%F)\nwhile [[ $since < $end ]]; do\n" + query + "\nsince=$(date -d \"$since +1 day\" +%F)\ndone"
	case 3:
		job = g.pick("days=${1:-#L}", "days=$1\nif [ -z \"$days\" ]; then days=#L; fi", "days=#L\n[ $# -gt 0 ] && days=$1") + "\n" + back + query
		g.files["weekly.sh"] = g.fill(g.pick("bash job.sh #L", "n=#L\nbash \"$(dirname \"$BASH_SOURCE\")/job.sh\" $n"))
		g.entries = append(g.entries, "weekly.sh")
	case 4:
		job = "days=#N\n" + g.pick("source", ".") + " ./settings.env\n" + back + query
		g.files["settings.env"] = g.fill(g.pick("days=#L", "days=${days:-#L}", "if "+g.shellTest()+"; then days=#L; fi"))
	case 5:
		job = ". ./common.sh\nreport " + g.shellDate()
		g.files["common.sh"] = "report() {\nlocal since=$1\n" + query + "\n}"
	case 6:
		job = "days=${DAYS:-#N}\n" + back + query
		g.entries, g.hidden = append(g.entries, "job.sh DAYS=200"), true
	default:
		job = g.shellSince() + "\n" + query
	}
	g.files["job.sh"] = g.fill(job) + "\n"
}

func (g *generator) pythonDate() string {
	return g.fill(g.pick(
		"today - timedelta(days=#L)", "today + timedelta(-#L)", "today - timedelta(weeks=#N)", "today - #N * timedelta(days=7)",
		"today.replace(day=1)", "today.replace(month=1, day=1)", "(today.replace(day=1) - timedelta(days=1)).replace(day=1)",
		"today - timedelta(days=today.weekday())", "today - timedelta(days=today.isoweekday() % 7 + 7)", "today - timedelta(days=today.day)",
		"today - relativedelta(months=#N)", "today + relativedelta(months=-#N, day=1)", "today + relativedelta(weekday=MO(-#N))",
		"date(today.year, today.month, 1)", "date(today.year - 1, 12, 31)", "date(today.year, (today.month - 1) // 3 * 3 + 1, 1)",
		`datetime.strptime(today.strftime("%Y%m"), "%Y%m").date()`, "(datetime.now() - timedelta(hours=24 * #W)).date()"))
}

func (g *generator) pythonTest() string {
	return g.fill(g.pick(
		"today.weekday() == #W - 1", "today.day == 1", "today.day <= #W", "today.isoweekday() in (6, 7)", `today.strftime("%d") != "01"`,
		"(today + timedelta(days=1)).day == 1", "today.month % 3 == 1 and today.day == 1", "not today.weekday()", "1 < today.day < #L"))
}

const pythonHead = `import os
import subprocess
from datetime import date, datetime, timedelta
from dateutil.relativedelta import relativedelta, MO
today = date.today()
`

func (g *generator) python() {
	query := g.pick(
		`subprocess.run(["hive", "-e", f"`+g.query("{since}")+`"])`,
		`subprocess.run(["hive", "-e", "`+g.query("%s")+`" % since.strftime("%Y-%m-%d")])`,
		`subprocess.run(["hive", "-e", "`+g.query("{d}")+`".format(d=since.isoformat())])`)
	a, b, test := g.pythonDate(), g.pythonDate(), g.pythonTest()
	const back = "since = today - timedelta(days=days)"
	g.entries = []string{"job.py"}
	job := g.pick(
		"since = "+a+"\n"+query,
		"if "+test+":\n    since = "+a+"\nelse:\n    since = "+b+"\n"+query,
		"since = "+a+" if "+test+" else "+b+"\n"+query,
		"def window():\n    if "+test+":\n        return "+a+"\n    return "+b+"\nsince = window()\n"+query,
		"since = "+a+"\nif "+test+":\n    "+query,
		"days = #L if "+test+" else #N\nsince = "+a+" - timedelta(days=days)\n"+query,
		"for days in "+g.pick("range(#L)", "range(#L, 0, -1)", "(1, 7, #L)")+":\n    "+back+"\n    "+query,
		"since = "+g.pick("today - timedelta(days=#W)", "today.replace(day=1)")+"\nwhile since <= today:\n    "+query+"\n    since += timedelta(days=1)",
		"days = 0\nwhile days < #L:\n    days += 1\n    "+back+"\n    "+query,
		"def load(days=#L):\n    "+back+"\n    "+query+"\nload()\nload(days=#L)",
		"settings = {'days': #L}\ndays = settings.get('days', 1) + settings.get('more', #N)\n"+back+"\n"+query)
	switch g.IntN(12) {
	case 0:
		job = "def load(days=#L):\n    " + back + "\n    " + query + "\nif __name__ == '__main__':\n    load()"
		g.files["weekly.py"] = g.fill(g.pick("from job import load\nload(#L)", "import job\njob.load(days=#L)"))
		g.entries = append(g.entries, "weekly.py")
	case 1:
		job = "days = #N\nfrom settings import *\n" + back + "\n" + query
		g.files["settings.py"] = g.fill("days = #L")
	case 2:
		job = "days = int(" + g.pick(`os.environ.get("DAYS", #N)`, `os.getenv("DAYS") or #N`) + ")\n" + back + "\n" + query
		g.entries, g.hidden = append(g.entries, "job.py DAYS=200"), true
	}
	g.files["job.py"] = pythonHead + g.fill(job) + "\n"
}
