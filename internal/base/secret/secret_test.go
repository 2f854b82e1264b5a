package secret

import (
	"strings"
	"testing"
)

func TestPasswordsAreHidden(t *testing.T) {
	for _, form := range []string{
		`sqoop import --password @ --table t`, "sqoop import \\\n --password \\\n '@'", `--password=@`, "--password\n@\n", `["--password", "@"]`,
		`<arg>--password</arg> <arg>@</arg>`, `"password": "@",`, `\"password\": \"@\"`, "  password = @\r\n", `password: @`, `export DB_PASS=@`,
		`mysql -uroot -p@ shop`, `mysql -p'@' shop`, `beeline -u x -n etl -p @`, `jdbc:mysql://h/db?user=u&password=@&x=1`, `mysql://etl:@` + "\x00h/db",
		`<password>@</password>`, "<name>db.password</name>\n<value>@</value>", `<property name="password" value="@"/>`, `.option("password", "@")`,
		`OPTIONS (user 'u', password '@')`, `"accessKey": "@"`, `secret_key = "@"`, `!connect jdbc:hive2://h etl @`, `connect(passwd='@')`,
	} {
		write := func(password string) string {
			return strings.ReplaceAll(strings.ReplaceAll(form, "@", password), "\x00", "@")
		}
		if got := Hide(write("Tr0ub4dor!é")); got != write("xxxxxxxxxxxx") {
			t.Errorf("%q became %q", form, got)
		}
	}
}

func TestOtherTextIsLeft(t *testing.T) {
	for _, text := range []string{
		`--password "$DB_PASSWORD"`, `"password": "${pwd}"`, `--password-file /etc/p`, `SELECT password, pass_rate FROM t WHERE a = 'b'`,
		`mysql -P3306 -h db`, `mkdir -p /data`, `bypass = "ods.t"`, `hdfs://namenode:8020/x`,
	} {
		if got := Hide(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}
