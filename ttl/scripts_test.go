package ttl_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
	"github.com/bloodline-sql/bloodline/ttl"
)

// adviceByTable gives the look-back of each bounded table.
func adviceByTable(t *testing.T, project scantest.Project) map[string]int {
	t.Helper()
	report, err := ttl.Advise(project.Graph, ttl.Options{Dir: project.Dir})
	if err != nil {
		t.Fatal(err)
	}
	days := map[string]int{}
	for _, table := range report.Tables {
		if table.Status == ttl.Bounded && report.Complete {
			days[table.Name] = *table.LookbackDays
		}
	}
	return days
}

const (
	notBounded   = -1
	readSince    = "SELECT a FROM ods.t WHERE dt >= "
	shellRead    = "\nhive -e \"" + readSince + "'$since'\"\n"
	shellDays    = "\nsince=$(date -d \"-$days day\" +%F)" + shellRead
	pythonRead   = "\nspark.sql(f\"" + readSince + "'{since}'\")\n"
	pythonDays   = "\nsince = date.today() - timedelta(days=days)" + pythonRead
	pythonLoad   = "def load(days):\n    spark.sql(f\"" + readSince + "date_sub(current_date, {days})\")\n"
	readsQuarter = readSince + "date_sub(current_date, 90)"
	airflow      = "from airflow import DAG\n"
	readsDs      = "HiveOperator(task_id='t', hql=\"" + readSince + "'{{ ds }}'\")"
	readsDays    = "hql=\"" + readSince + "date_sub('{{ ds }}', {{ params.get('days', 1) }})\""
)

type files = map[string]string

var scriptCases = map[string]struct {
	days  int
	files files
}{
	"BSD first of last month":   {61, files{"a.sh": "since=$(date -v1d -v-1m +%F)" + shellRead}},
	"BSD last Monday":           {6, files{"a.sh": "since=$(date -v-mon +%F)" + shellRead}},
	"BSD from a date":           {11, files{"a.sh": "d=$(date -v-1d +%F); since=$(date -j -v-10d -f %F $d +%F)" + shellRead}},
	"yesterday by a zone":       {1, files{"a.sh": "since=$(TZ=aaa24 date +%F)" + shellRead}},
	"a zone from the east":      {2, files{"a.sh": "export TZ=GMT+40; since=$(date +%F)" + shellRead}},
	"a zone that is computed":   {7, files{"a.sh": "n=7; since=$(TZ=GMT+$((24*n)) date +%F)" + shellRead}},
	"a zone that is unknown":    {notBounded, files{"a.sh": "since=$(TZ=GMT+$1 date +%F)" + shellRead}},
	"a real zone":               {0, files{"a.sh": "since=$(TZ=Etc/GMT+10 date +%F)" + shellRead}},
	"BSD from seconds":          {7, files{"a.sh": "since=$(date -r $(($(date +%s) - 7 * 86400)) +%F)" + shellRead}},
	"the time of a file":        {notBounded, files{"a.sh": "since=$(date -r last.txt +%F)" + shellRead}},
	"a date without its end":    {30, files{"a.sh": "d=$(date +%F); since=${d%-*}-01" + shellRead}},
	"a date's first field":      {365, files{"a.sh": "d=$(date +%F); since=${d%%-*}-01-01" + shellRead}},
	"a number in a file's name": {45, files{"a.sh": "f=/etl/a_1/keep_45.d.sql; f=${f##*/}; f=${f#*_}; days=${f%%.*}" + shellDays}},
	"settings from a command":   {notBounded, files{"a.sh": "days=1; source <(grep days= job.ini)" + shellDays}},
	"a choice from a menu":      {notBounded, files{"a.sh": "select days in 1 20; do break; done" + shellDays}},
	"a date from its parts":     {30, files{"a.sh": "y=$(date +%Y); m=$(date +%m); since=$(date -d $y-$m-01 +%F)" + shellRead}},
	"hours in a loop":           {2, files{"a.sh": "d=$(date '+%F %T'); for i in {1..48}; do d=$(date -d \"1 hour ago $d\" '+%F %T'); done; since=${d:0:10}" + shellRead}},
	"two separate ifs": {120, files{"a.sh": "if [ -f a ]; then days=90; else days=1; fi\nif [ -f b ]; then d=$(date +%F); else d=$(date +%Y-%m-01); fi\n" +
		"since=$(date -d \"$d -$days day\" +%F)" + shellRead}},
	"one if for a table and its days": {1, files{"a.sh": "if [ -f a ]; then t=u days=90; else t=t days=1; fi\nsince=$(date -d \"-$days day\" +%F)\n" +
		"hive -e \"SELECT a FROM ods.$t WHERE dt >= '$since'\""}},
	"a value set before return":   {90, files{"a.sh": "f() { if [ -f a ]; then days=90; return; fi; days=1; }; f" + shellDays}},
	"a case that may match none":  {90, files{"a.sh": "days=90; case $1 in quick) days=1;; esac" + shellDays}},
	"a variable for one command":  {90, files{"a.sh": "days=90; days=1 true" + shellDays}},
	"a default without callers":   {notBounded, files{"a.sh": "days=${1:-1}" + shellDays}},
	"a default after a test":      {notBounded, files{"a.sh": "[ -z \"$days\" ] && days=1" + shellDays}},
	"an option without callers":   {notBounded, files{"a.sh": "days=1; while getopts d: o; do case $o in d) days=$OPTARG;; esac; done" + shellDays}},
	"an option from a caller":     {45, files{"a.sh": "days=1; while getopts d: o; do case $o in d) days=$OPTARG;; esac; done" + shellDays, "b.sh": "./a.sh -d 45"}},
	"a long option from a caller": {45, files{"a.sh": "days=1; while [ $# -gt 0 ]; do case $1 in --days) days=$2; shift;; esac; shift; done" + shellDays, "b.sh": "sh a.sh --days 45"}},
	"the day to run for":          {1, files{"a.sh": "day=${1:-$(date -d yesterday +%F)}; since=$day" + shellRead}},
	"the day to start from":       {notBounded, files{"a.sh": "since=${1:-$(date -d yesterday +%F)}" + shellRead}},
	"a default beyond the caller": {365, files{"a.sh": "days=${1:-365}" + shellDays, "b.sh": "sh a.sh 7"}},
	"an unknown from the caller":  {notBounded, files{"a.sh": "days=${1:-1}" + shellDays, "b.sh": "sh a.sh $(lookup)"}},
	"a chain of callers": {60, files{"job.sql": readSince + "date_sub(current_date, ${n})", "a.sh": "hive -d n=${N:-1} -f job.sql",
		"b.sh": "N=$(($1 * 2)) bash a.sh", "crontab": "0 1 * * * /opt/etl/b.sh 30 >> /tmp/log"}},
	"scripts that call each other": {2, files{"a.sh": "days=2; sh b.sh" + shellDays, "b.sh": "sh a.sh"}},
	"a missing settings file":      {notBounded, files{"a.sh": "days=1; . /opt/secret/prod.env" + shellDays}},
	"the machine's profile":        {1, files{"a.sh": "days=1; source /etc/profile" + shellDays}},
	"a sourced file that queries":  {14, files{"a.sh": "days=14; . lib/run.sh", "lib/run.sh": shellDays}},
	"a date kept in a file":        {notBounded, files{"a.sh": "since=$(cat last.txt)\nhive -e \"SELECT a FROM ods.t WHERE dt = '$since'\""}},
	"a loop of unknown length":     {notBounded, files{"a.sh": "days=1; more() { days=$((days+1)); }; while read x; do more; done" + shellDays}},
	"SQL handed to a runner":       {3, files{"a.sh": "sh run.sh \"" + readSince + "'\\${d}'\"", "run.sh": "hive --hivevar d=$(date -d '-3 day' +%F) -e \"$1\""}},
	"source in Hive":               {9, files{"a.sql": "source /etl/vars.hql;\nSELECT a FROM t WHERE dt >= date_sub(current_date, ${n})", "vars.hql": "USE ods; SET hivevar:n=9;"}},
	"a file that Hive sources":     {9, files{"a.sql": "USE ods; SET hivevar:n=9;\nsource b.hql;", "b.hql": "SELECT a FROM t WHERE dt >= date_sub(current_date, ${n})"}},
	"Beeline's connect":            {2, files{"a.sql": "!connect jdbc:hive2://h:10000/ods u p\nSELECT a FROM t WHERE dt >= date_sub(current_date, 2)"}},
	"variables in a JDBC URL":      {5, files{"a.sh": `beeline -u 'jdbc:hive2://h/ods;ssl=true#n=5' -e 'SELECT a FROM t WHERE dt >= date_sub(current_date, ${n})'`}},
	"joined switches":              {5, files{"a.sh": `impala-shell -Bd ods --var=n=5 -kq 'SELECT a FROM t WHERE dt >= date_sub(current_date, ${var:n})'`}},
	"vars against a script":        {90, files{"a.sh": "days=90" + shellDays, "bloodline.yaml": "vars: {days: 1}"}},
	"a script against vars":        {90, files{"a.py": "days = 1" + pythonDays, "bloodline.yaml": "vars: {days: 90}"}},
	"vars for an unknown":          {7, files{"a.sh": "days=${1:-1}" + shellDays, "bloodline.yaml": "vars: {days: 7}"}},
	"a long name bound by its start": {0, files{
		"a.sql":          readSince + "'{{ ti.xcom_pull(task_ids='Prepare_Inputs', key='window_boundary_for_this_run') }}'",
		"bloodline.yaml": `vars: {"ti.xcom_pull(task_ids=Prepare_Inputs, key=window_boundary_fo": {run_date: yyyy-MM-dd}}`}},

	"a loaded dictionary":       {notBounded, files{"a.py": "c = {'days': 1}\nc.update(json.load(f))\ndays = c['days']" + pythonDays}},
	"a handler's fallback":      {notBounded, files{"a.py": "try:\n    days = int(read())\nexcept Exception:\n    days = 1" + pythonDays}},
	"a global":                  {90, files{"a.py": "days = 1\ndef f():\n    global days\n    days = 90\nf()" + pythonDays}},
	"a pair from two branches":  {90, files{"a.py": "x, days = (0, 1) if quick() else (0, 90)" + pythonDays}},
	"a filter that may be None": {notBounded, files{"a.py": "since = None\nif quick():\n    since = date.today()\nq = 'SELECT a FROM ods.t'\nif since:\n    q += f\" WHERE dt >= '{since}'\"\nspark.sql(q)"}},
	"argparse by itself":        {notBounded, files{"a.py": "p.add_argument('--days', type=int, default=1)\ndays = p.parse_args().days" + pythonDays}},
	"argparse from a caller": {21, files{"a.py": "p.add_argument('--days', type=int, default=1)\nargs = p.parse_args()\ndays = args.days" + pythonDays,
		"b.sh": "spark-submit --master yarn a.py --days 21"}},
	"sys.argv from a caller": {8, files{"a.py": "days = int(sys.argv[1]) if len(sys.argv) > 1 else 1" + pythonDays, "b.sh": "python3 a.py 8"}},
	"pendulum":               {61, files{"a.py": "since = pendulum.now().subtract(months=1).start_of('month').to_date_string()" + pythonRead}},
	"the time module":        {3, files{"a.py": "since = time.strftime('%Y-%m-%d', time.localtime(time.time() - 3 * 86400))" + pythonRead}},

	"an entry set by a function":   {90, files{"a.py": "c = {'days': 1}\ndef widen(c):\n    if full():\n        c['days'] = 90\nwiden(c)\ndays = c['days']" + pythonDays}},
	"an entry under another name":  {90, files{"a.py": "c = {'days': 1}\nd = c\nd['days'] = 90\ndays = c['days']" + pythonDays}},
	"an entry of a copy":           {90, files{"a.py": "c = {'days': 90}\nd = c.copy()\nd['days'] = 1\ndays = c['days']" + pythonDays}},
	"an entry of an entry":         {90, files{"a.py": "c = {'a': {'days': 1}}\nc['a']['days'] = 90\ndays = c['a']['days']" + pythonDays}},
	"a list that a function fills": {90, files{"a.py": "all = [1]\ndef add(n):\n    all.append(n)\nadd(90)\nadd(2)\nall.pop(0)\ndays = all[0]" + pythonDays}},
	"fields from a dictionary":     {90, files{"a.py": "class C:\n    days = 1\nc = C()\nc.__dict__.update({'days': 90})\ndays = c.days" + pythonDays}},
	"fields from a file":           {notBounded, files{"a.py": "class C:\n    days = 1\nc = C()\nc.__dict__.update(json.load(f))\ndays = c.days" + pythonDays}},
	"fields by unknown names": {notBounded, files{"a.py": "class C:\n    def __init__(self):\n        self.days = 1\nc = C()\n" +
		"for k, v in load().items():\n    setattr(c, k, v)\ndays = c.days" + pythonDays}},
	"fields from the environment":    {notBounded, files{"a.py": "class C(BaseSettings):\n    days: int = 1\ndays = C().days" + pythonDays}},
	"variables from a file":          {notBounded, files{"a.py": "days = 1\nlocals().update(json.load(f))" + pythonDays}},
	"a function of subprocess":       {90, files{"a.py": "from subprocess import check_call as sh\nsh(args=['hive', '-e', \"" + readsQuarter + "\"])"}},
	"a module under another name":    {90, files{"a.py": "import os as o\no.system('cd /; hive -e \"" + readsQuarter + "\"')"}},
	"a command for unknown code":     {90, files{"a.py": "tools.launch('/opt/bin/hive -S -e \"" + readsQuarter + "\"')"}},
	"commands in a list":             {90, files{"a.py": "Step(commands=['kinit -k etl && hive -e \"" + readsQuarter + "\"']).run()"}},
	"a client's input":               {90, files{"a.py": "import subprocess\nsubprocess.run('hive', input='" + readsQuarter + "')"}},
	"a command for a team's wrapper": {90, files{"a.sh": "retrying \"hive -e '" + readsQuarter + "'\""}},
	"a process of Scala":             {90, files{"a.scala": "import scala.sys.process._\nobject A extends App { Seq(\"hive\", \"-e\", \"" + readsQuarter + "\").! }"}},
	"a command that is only shown":   {0, files{"a.py": "print('hive -e \"" + readsQuarter + "\"')"}},
	"an operator under another name": {90, files{"a.py": "from airflow.operators.bash import BashOperator as Bash\n" +
		"Bash.partial(task_id='t').expand(bash_command=['cd /; hive -e \"" + readsQuarter + "\"'])"}},
	"an operator's subclass": {90, files{"a.py": "from airflow.operators.bash import BashOperator as Bash\nclass Step(Bash):\n    pass\n" +
		"Step(task_id='t', bash_command='cd /; hive -e \"" + readsQuarter + "\"')"}},
	"setdefault":                        {90, files{"a.py": "c = {}\nc.setdefault('days', 90)\ndays = c.get('days', 1)" + pythonDays}},
	"an assigning expression":           {90, files{"a.py": "days = 1\nif (days := 90) > 3:\n    pass" + pythonDays}},
	"a power":                           {81, files{"a.py": "days = 3\ndays **= 4" + pythonDays}},
	"a value before a failure":          {90, files{"a.py": "days = 1\ntry:\n    days = 90\n    check()\n    days = 2\nexcept Exception:\n    pass" + pythonDays}},
	"a function in a pool":              {90, files{"a.py": pythonLoad + "load(1)\npool.submit(load, 90)"}},
	"a function in map":                 {90, files{"a.py": pythonLoad + "load(1)\nlist(map(load, [7, 90]))"}},
	"a function in a thread":            {90, files{"a.py": pythonLoad + "load(1)\nThread(target=load, args=(90,)).start()"}},
	"a function handed on":              {notBounded, files{"a.py": pythonLoad + "load(1)\nregister(load)"}},
	"a function that calls itself":      {30, files{"a.py": pythonLoad + "    if days < 30:\n        load(days + 1)\nload(1)"}},
	"a caller's own variable":           {90, files{"a.py": "n = 90\n" + pythonLoad + "def wide():\n    load(n)\ndef main():\n    n = 1\n    wide()\nmain()"}},
	"a DataFrame of the files":          {notBounded, files{"a.py": "spark.read.parquet('/wh/t').count()"}},
	"a DataFrame of one folder":         {2, files{"a.py": "day = date.today() - timedelta(2)\nspark.read.format('orc').load(f'/wh/t/dt={day}').count()"}},
	"an element of an array":            {70, files{"a.sh": "a=(1 7); a[1]=70; days=${a[1]}" + shellDays}},
	"a value set in the background":     {50, files{"a.sh": "days=50; days=1 &" + shellDays}},
	"a value set by reference":          {notBounded, files{"a.sh": "days=1; f() { local -n r=$1; r=50; }; f days" + shellDays}},
	"settings through eval":             {notBounded, files{"a.sh": "days=1; eval \"$(settings --shell)\"" + shellDays}},
	"a job's settings in /etc":          {notBounded, files{"a.sh": "days=1; . /etc/etl/job.conf" + shellDays}},
	"a copy of the files":               {notBounded, files{"a.sh": "hadoop distcp -update /wh/t s3://backup/t"}},
	"a download of one folder":          {3, files{"a.sh": "hdfs dfs -getmerge /wh/t/dt=$(date -d '-3 day' +%F) out.txt"}},
	"a copy in the cloud":               {notBounded, files{"a.sh": "aws s3 sync --profile etl s3://wh/t s3://backup/t --exclude 'tmp/*'"}},
	"a download from the cloud":         {3, files{"a.sh": "gsutil -m cp -r gs://wh/t/dt=$(date -d '-3 day' +%F) out"}},
	"a copy by S3DistCp":                {4, files{"a.sh": "s3-dist-cp --dest s3://backup/t --src=/wh/t/dt=$(date -d '-4 day' +%F)"}},
	"a folder read by pandas":           {2, files{"a.py": "day = date.today() - timedelta(2)\npd.read_parquet(f's3://wh/t/dt={day}')"}},
	"a table read by a library":         {notBounded, files{"a.py": "catalog.load_table('ods.t').scan()"}},
	"a table and its database":          {notBounded, files{"a.py": "wr.athena.read_sql_table(table='t', database='ods')"}},
	"a table's definition":              {0, files{"a.py": "client.get_table('ods.t')"}},
	"a view of Looker":                  {notBounded, files{"t.view.lkml": "view: t {\n  sql_table_name: ods.t ;;\n}"}},
	"a cursor named like a log":         {5, files{"a.py": "logistics.execute(\"" + readSince + "date_sub(current_date, 5)\")"}},
	"a table given to a jar":            {notBounded, files{"a.sh": "spark-submit --class Report report.jar --input ods.t"}},
	"a Jenkinsfile":                     {notBounded, files{"Jenkinsfile": `steps { sh 'hive -e "SELECT a FROM ods.t"' }`}},
	"a check of one partition":          {0, files{"t.json": `{"table": "ods.t", "dt": "{{ ds }}", "checks": [{"id": "no_nulls", "columns": ["start"]}]}`}},
	"a check of an older partition":     {3, files{"t.yaml": "db: ods\ntable: t\npartition: dt={{ macros.ds_add(ds, -3) }}"}},
	"a check with a filter":             {9, files{"t.json": `{"table": "ods.t", "where": "dt >= date_sub('{{ ds }}', 9)"}`}},
	"a check that compares days":        {notBounded, files{"t.json": `{"table": "ods.t", "dt": "{{ ds }}", "checks": ["rows_against_previous"]}`}},
	"a check with a window":             {notBounded, files{"t.json": `{"table": "ods.t", "dt": "{{ ds }}", "days": 30}`}},
	"a check of a fixed partition":      {notBounded, files{"t.json": `{"table": "ods.t", "dt": "2024-01-01"}`}},
	"a check of an unknown partition":   {notBounded, files{"t.json": `{"table": "ods.t", "dt": "${day}"}`}},
	"a check and a job of no partition": {notBounded, files{"t.json": `{"a": {"table": "ods.t", "dt": "{{ ds }}"}, "b": {"table": "ods.t"}}`}},
	"a check as the only reader":        {notBounded, files{"tables.sql": "CREATE TABLE ods.t (a int) PARTITIONED BY (dt string)", "t.json": `{"table": "ods.t", "dt": "{{ ds }}"}`}},
	"SQL after a repair":                {8, files{"a.py": "hook.run_cli(\"MSCK REPAIR TABLE ods.t; " + readSince + "date_sub(current_date, 8)\")"}},
	"SQL after other chores": {8, files{"a.py": "Q = \"; ADD FILE m.py; CREATE TEMPORARY FUNCTION f AS 'a.B'; DROP TABLE x.y PURGE; ANALYZE TABLE ods.t COMPUTE STATISTICS; " +
		readSince + "date_sub(current_date, 8)\""}},
	"chores for a helper":                    {8, files{"a.sh": "run_it \"REFRESH ods.t; " + readSince + "date_sub(current_date, 8)\""}},
	"SQL after unknown words":                {notBounded, files{"a.py": "hook.run_cli(\"!connect x\\n" + readSince + "date_sub(current_date, 8)\")"}},
	"a sentence with a semicolon":            {0, files{"a.py": "log.info('Refresh failed; see ods.t for more; start again')"}},
	"a driver's parameters":                  {6, files{"a.py": "cur.execute(\"SELECT a FROM ods.t WHERE a <> %s AND dt >= %s\", (x, date.today() - timedelta(6)))"}},
	"named parameters":                       {5, files{"a.py": "cur.execute(\"" + readSince + "date_sub(%(d)s, %(n)s)\", {'d': date.today().isoformat(), 'n': 5})"}},
	"question marks":                         {4, files{"a.py": "pd.read_sql(\"SELECT a FROM ods.t WHERE a <> '?' AND dt >= date_sub(current_date, ?)\", con, params=[4])"}},
	"parameters after colons":                {3, files{"a.py": "con.execute(\"" + readSince + "date_sub(current_date, :n)\", {'n': 3})"}},
	"a parameter that is unknown":            {notBounded, files{"a.py": "cur.execute(\"" + readSince + "%s\", [since()])"}},
	"parameters in a number that is unknown": {notBounded, files{"a.py": "cur.execute(\"" + readSince + "%s AND a IN (%s)\", [*more(), date.today()])"}},
	"a parameter in a loop":                  {9, files{"a.py": "for n in (9, 2):\n    cur.execute(\"" + readSince + "date_sub(current_date, %s)\", (n,))"}},
	"an operator's parameters":               {7, files{"a.py": airflow + "SQLExecuteQueryOperator(task_id='t', sql=\"" + readSince + "%(d)s\", parameters={'d': '{{ macros.ds_add(ds, -7) }}'})"}},
	"an Impala script":                       {9, files{"a.iql": "-- daily\nUSE ods;\n" + readSince + "date_sub(current_date, 9);"}},
	"a runbook":                              {notBounded, files{"monthly": "open the client first\n\nINSERT INTO ads.m\nSELECT a FROM ods.t;"}},
	"a saved file for a wrapper":             {9, files{"a.sh": "echo \"" + readSince + "'$(date -d '-9 day' +%F)';\" > q_$$.hql\n/opt/etl/submit.sh -f q_$$.hql\nrm q_$$.hql"}},
	"a saved file that nothing runs":         {9, files{"a.sh": "cat > later.sql <<END\n" + readSince + "'$(date -d '-9 day' +%F)';\nEND"}},
	"the length of an argument":              {3, files{"run.sh": "sh a.sh ''", "a.sh": "days=3; given=$1; if [ ${#given} -eq 1 ]; then days=$given; fi" + shellDays}},
	"the year of the week":                   {368, files{"a.sql": readSince + "date_format(current_date, 'YYYY-MM-01')"}},
	"a catalog's description":                {0, files{"t.json": `{"steward": "ann", "sources": [{"table": "ods.t"}]}`}},
	"a schedule by position":                 {30, files{"a.py": airflow + "with DAG('d', 'Monthly totals', '@monthly'):\n    " + readsDs}},

	"a weekly DAG":             {6, files{"a.py": airflow + "with DAG('d', schedule_interval='0 3 * * 1'):\n    " + readsDs}},
	"a quarterly DAG":          {91, files{"a.py": airflow + "with DAG('d', schedule='@quarterly'):\n    " + readsDs}},
	"a DAG of working days":    {2, files{"a.py": airflow + "dag = DAG('d', schedule='0 3 * * MON-FRI')\n" + readsDs}},
	"a DAG of ten days":        {9, files{"a.py": airflow + "@dag(schedule=timedelta(days=10))\ndef d():\n    " + readsDs + "\nd()"}},
	"an unknown schedule":      {notBounded, files{"a.py": airflow + "with DAG('d', schedule=settings.CRON):\n    " + readsDs}},
	"a monthly DAG's file":     {30, files{"a.py": airflow + "with DAG('d', schedule='0 0 5 * *'):\n    HiveOperator(hql='q.hql')", "q.hql": readSince + "'{{ ds }}'"}},
	"a monthly DAG under vars": {30, files{"a.py": airflow + "with DAG('d', schedule='@monthly'):\n    " + readsDs, "bloodline.yaml": "vars: {ds: {run_date: yyyy-MM-dd}}"}},
	"a macro that replaces ds": {notBounded, files{"a.py": airflow + "with DAG('d', user_defined_macros={'ds': start()}):\n    " + readsDs}},
	"env that a trigger fills": {notBounded, files{"a.py": airflow + `BashOperator(task_id="t", env={"D": "{{ dag_run.conf.get('x', '') }}"},` +
		` bash_command="""hive -e "` + readSince + `'${D:-{{ ds }}}'" """)`}},
	"params with a Param":    {notBounded, files{"a.py": airflow + "with DAG('d', params={'days': Param(90)}):\n    HiveOperator(" + readsDays + ")"}},
	"params without the key": {notBounded, files{"a.py": airflow + "with DAG('d'):\n    HiveOperator(" + readsDays + ")"}},
	"mapped tasks":           {40, files{"a.py": airflow + "HiveOperator.partial(" + readsDays + ").expand(params=[{'days': 2}, {'days': 40}])"}},
	"functools.partial":      {12, files{"a.py": airflow + "make = partial(HiveOperator, params={'days': 12})\nmake(" + readsDays + ")"}},
	"task.bash":              {4, files{"a.py": airflow + "@task.bash\ndef f():\n    return 'bash job.sh {{ macros.ds_add(ds, -4) }} '", "job.sh": "since=$1" + shellRead}},
	"Jinja's default":        {notBounded, files{"a.sql": readSince + "date_sub(current_date, {{ days | default(2) }})"}},

	"DolphinScheduler's month": {61, files{"a.sql": readSince + "'$[month_first_day(yyyy-MM-dd,-1)]'"}},
	"the first of the month":   {30, files{"a.sql": readSince + "'$[yyyy-MM-01]'"}},
	"DataWorks' business day":  {8, files{"a.sql": readSince + "'${yyyy-mm-dd-7}'"}},
	"Azkaban": {30, files{"a.job": "type=command\nmonth=${azkaban.flow.start.year}-${azkaban.flow.start.month}\ncommand=sh a.sh ${month}-01\n",
		"a.sh": "since=$1" + shellRead}},
	"Oozie": {7, files{
		"app/coordinator.xml": `<coordinator-app xmlns="uri:oozie:coordinator:0.4"><action><workflow><app-path>${root}/app</app-path><configuration><property><name>day</name>
			<value>${coord:formatTime(coord:dateOffset(coord:nominalTime(), -7, 'DAY'), 'yyyy-MM-dd')}</value></property></configuration></workflow></action></coordinator-app>`,
		"app/workflow.xml": `<workflow-app xmlns="uri:oozie:workflow:0.5"><action name="a"><hive><script>q.hql</script><param>since=${day}</param></hive></action></workflow-app>`,
		"app/q.hql":        readSince + "'${since}'"}},

	"Oozie by a path in job.properties": {2, files{
		"daily/job.properties": "jobs=${nameNode}/user/${user.name}\napp=${jobs}/app\n",
		"daily/coordinator.xml": `<coordinator-app xmlns="uri:oozie:coordinator:0.4"><action><workflow><app-path>${app}</app-path><configuration><property><name>day</name>
			<value>${coord:formatTime(coord:dateOffset(coord:nominalTime(), -2, 'DAY'), 'yyyy-MM-dd')}</value></property></configuration></workflow></action></coordinator-app>`,
		"app/workflow.xml":   `<workflow-app xmlns="uri:oozie:workflow:0.5"><action name="a"><hive><script>q.hql</script><param>day=${day}</param></hive></action></workflow-app>`,
		"other/workflow.xml": `<workflow-app xmlns="uri:oozie:workflow:0.5"></workflow-app>`,
		"app/q.hql":          readSince + "'${hivevar:day}'"}},
	"Oozie from a bundle, with properties named like it": {3, files{
		"app/bundle.properties": "root=hdfs://nn/oozie\nflow=${root}/flows/load/workflow.xml\nstart=${root}/app/coordinator.xml\n",
		"app/bundle.xml":        `<bundle-app xmlns="uri:oozie:bundle:0.2"><coordinator name="c"><app-path>${start}</app-path></coordinator></bundle-app>`,
		"app/coordinator.xml": `<coordinator-app xmlns="uri:oozie:coordinator:0.4"><action><workflow><app-path>${flow}</app-path><configuration><property><name>day</name>
			<value>${coord:formatTime(coord:dateOffset(coord:nominalTime(), -3, 'DAY'), 'yyyy-MM-dd')}</value></property></configuration></workflow></action></coordinator-app>`,
		"flows/load/workflow.xml":  `<workflow-app xmlns="uri:oozie:workflow:0.5"><action name="a"><hive><script>q.hql</script><param>since=${day}</param></hive></action></workflow-app>`,
		"flows/other/workflow.xml": `<workflow-app xmlns="uri:oozie:workflow:0.5"><action name="a"><hive><query>SELECT 1</query></hive></action></workflow-app>`,
		"flows/load/q.hql":         readSince + "'${since}'"}},
	"a sub-workflow without SQL is not taken for another": {1, files{
		"jobs/a/workflow.xml": `<workflow-app xmlns="uri:oozie:workflow:0.5"><action name="a"><sub-workflow><app-path>${root}/mail/workflow.xml</app-path>
			<configuration><property><name>n</name><value>50</value></property></configuration></sub-workflow></action>
			<action name="b"><sub-workflow><app-path>${root}/lost/workflow.xml</app-path>
			<configuration><property><name>n</name><value>60</value></property></configuration></sub-workflow></action></workflow-app>`,
		"mail/workflow.xml": `<workflow-app xmlns="uri:oozie:workflow:0.5"/>`,
		"jobs/b/coordinator.xml": `<coordinator-app xmlns="uri:oozie:coordinator:0.4"><action><workflow><app-path>${flow}</app-path>
			<configuration><property><name>n</name><value>1</value></property></configuration></workflow></action></coordinator-app>`,
		"jobs/b/workflow.xml": `<workflow-app xmlns="uri:oozie:workflow:0.5"><action name="a"><hive><script>q.hql</script><param>n=${n}</param></hive></action></workflow-app>`,
		"jobs/b/q.hql":        readSince + "date_sub(current_date, ${n})"}},
	"calls that multiply keep what they agree on": {9, multiplyingCalls("$2")},
	"calls that multiply lose what differs":       {notBounded, multiplyingCalls("$1")},
	"a variable that Oozie only hands on": {1, files{
		"app/workflow.xml": `<workflow-app xmlns="uri:oozie:workflow:0.5"><action name="a"><hive><script>q.hql</script><param>x=${x}</param></hive></action></workflow-app>`,
		"app/q.hql":        readSince + "date_sub(current_date, 1) AND a = '${hivevar:x}'"}},
	"an option that is commented out": {5, files{
		"a.sh":  "hive \\\n  # --silent \\\n  --hivevar n=5 -f q.hql\n",
		"q.hql": readSince + "date_sub(current_date, ${n})"}},
	"a long chain of commands": {3, files{"a.sh": "since=$(date -d '-3 day' +%F)\n" + strings.Repeat("./step.sh $1 $2 &&\n", 40) + "true" + shellRead}},

	"a notebook's widget from its caller": {6, files{
		"a.py": "# Databricks notebook source\ndbutils.notebook.run('./b', 60, {'days': '6'})",
		"b.py": "# Databricks notebook source\ndbutils.widgets.text('days', '1')\ndays = int(dbutils.widgets.get('days'))" + pythonDays}},
	"variables from %run": {15, files{
		"a.py":     "# Databricks notebook source\ndays = 1\n# COMMAND ----------\n# MAGIC %run ./lib/s\n# COMMAND ----------" + pythonDays,
		"lib/s.py": "# Databricks notebook source\ndays = 15"}},
	"nested magics": {2, files{"a.ipynb": `{"cells": [{"cell_type": "code", "source": "%%time\n%%sparksql\n` + readSince + `date_sub(current_date, 2)"}]}`}},
	"Zeppelin":      {3, files{"n/note.json": `{"paragraphs": [{"text": "%md\nods.t"}, {"text": "%spark.sql\n` + readSince + `date_sub(current_date, 3)"}]}`}},

	"SQL in YAML":         {4, files{"a.yml": "steps:\n  - query: |\n      SELECT a\n      FROM ods.t\n      WHERE dt >= date_sub(current_date, 4)\n"}},
	"SQL in XML":          {4, files{"a.xml": "<job><sql><![CDATA[" + readSince + "date_sub(current_date, 4)]]></sql></job>"}},
	"SQL in properties":   {4, files{"a.properties": "q=SELECT a FROM ods.t \\\n  WHERE dt >= date_sub(current_date, 4)\n"}},
	"a table in settings": {notBounded, files{"a.yaml": "source:\n  database: ods\n  table: t\n"}},
	"a table in Java":     {notBounded, files{"A.java": `class A { void f() { spark.table("ods.t"); } }`}},
	"Trino from Python":   {notBounded, files{"a.py": "import trino\ncursor.execute('SELECT a FROM hive.ods.t')"}},
	"a failed statement":  {notBounded, files{"a.sql": `EXEC sp_run "SELECT a FROM ods.t"`}},
	"docs and data": {0, files{"README.md": "SELECT a FROM ods.t", "notes.txt": "We read ods.t daily.", "tables.csv": "table\nods.t\n",
		"docs.yaml": "description: SELECT a FROM ods.t\n", "events.json": `[{"table": "ods.t"}]`, "A.java": "// reads \"ods.t\""}},
	"DataX of one folder": {2, files{"a.sh": `datax.py -p "-Dd=$(date -d '-2 day' +%F)" job.json`, "job.json": `{"job": {"content": [{
		"reader": {"name": "hdfsreader", "parameter": {"path": "hdfs://nn/wh/t/dt=$d/*", "column": [{"index": 0}]}},
		"writer": {"name": "mysqlwriter", "parameter": {"column": ["a"], "connection": [{"jdbcUrl": "jdbc:mysql://h/app", "table": ["t"]}]}}}]}}`}},
	"Sqoop of one folder":   {1, files{"a.sh": "sqoop export --connect jdbc:mysql://h/app --table t --export-dir /wh/t/dt=$(date -d yesterday +%F)"}},
	"Sqoop of every folder": {notBounded, files{"a.sh": "sqoop export --connect jdbc:mysql://h/app --table t --export-dir '/wh/t/dt=*'"}},
	"SeaTunnel of one day": {0, files{"a.sh": "seatunnel.sh --config job.conf -i d=$(date +%F)",
		"job.conf": "source { Hive { table_name = \"ods.t\", read_partitions = [\"dt=\"${d}] } }\nsink { Console {} }"}},
	"Sqoop of one day": {1, files{"a.sh": "sqoop export --connect jdbc:mysql://h/app --table t --hcatalog-database ods --hcatalog-table t \\\n" +
		" --hcatalog-partition-keys dt --hcatalog-partition-values $(date -d yesterday +%F)"}},
}

// multiplyingCalls makes a chain of scripts whose last is run with ten million first arguments, and always 9 for the second.
func multiplyingCalls(days string) files {
	chain := files{"start.sh": "bash step0.sh 1 9", "step7.sh": `hive -e "` + readSince + `date_sub(current_date, ` + days + `)"`}
	for step := range 7 {
		for digit := range 10 {
			chain[fmt.Sprintf("step%d.sh", step)] += fmt.Sprintf("bash step%d.sh ${1}%d $2\n", step+1, digit)
		}
	}
	return chain
}

// What a date would be if a script's argument were the run date is no bound: the argument may be any day.
func TestADateCountedFromAnArgumentIsNoBound(t *testing.T) {
	for name, script := range (files{
		"job.sh": `since=$(date -d "$1 -7 day" +%F)` + shellRead,
		"job.py": "since = (datetime.strptime(sys.argv[1], '%Y-%m-%d') - timedelta(days=7)).strftime('%Y-%m-%d')" + pythonRead,
	}) {
		project := scantest.New(t, files{"tables.sql": "CREATE TABLE ods.t (a int) PARTITIONED BY (dt string)", name: script})
		report, err := ttl.Advise(project.Graph, ttl.Options{Dir: project.Dir})
		if err != nil {
			t.Fatal(err)
		}
		if len(report.Tables) != 1 || report.Tables[0].Status != ttl.Unknown {
			t.Errorf("%s: got %+v, want one table that is unknown", name, report.Tables)
		}
	}
}

func TestScriptsAndSchedulers(t *testing.T) {
	for name, c := range scriptCases {
		t.Run(name, func(t *testing.T) {
			all := files{"tables.sql": "CREATE TABLE ods.t (a int) PARTITIONED BY (dt string) LOCATION '/wh/t'; SELECT a FROM ods.t WHERE dt = current_date"}
			maps.Copy(all, c.files)
			project := scantest.New(t, all)
			got, bounded := adviceByTable(t, project)["ods.t"]
			if !bounded {
				got = notBounded
			}
			if got != c.days {
				var remarks strings.Builder
				for _, d := range project.Summary.Diagnostics {
					remarks.WriteString("\n" + d.String())
				}
				t.Errorf("got %d days, want %d%s", got, c.days, remarks.String())
			}
		})
	}
}

func TestATransferOfAFolderReadsTheColumnsOfItsTable(t *testing.T) {
	for _, options := range []string{"--columns x", ""} {
		project := scantest.New(t, files{
			"t.sql": "CREATE TABLE ods.t (a int, b int) PARTITIONED BY (dt string) LOCATION '/wh/t'",
			"a.sh":  "sqoop export --connect jdbc:mysql://h/app --table t --export-dir /wh/t/dt=$(date +%F) " + options,
		})
		report, err := ttl.Advise(project.Graph, ttl.Options{Dir: project.Dir})
		if err != nil || len(report.Columns) != 3 {
			t.Fatal(report, err)
		}
		for _, column := range report.Columns {
			if column.Status != ttl.Bounded {
				t.Errorf("with %q, %s is %s", options, column.Name, column.Status)
			}
		}
	}
}
