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
		`'token' = '@'`, "'password'\n=\n'@'", `'properties.sasl.jaas.config' = '@'`, `'avro-confluent.basic-auth.user-info' = '@'`, `'credential'='@'`,
		`'fs.azure.account.key.a.dfs.core.windows.net' = '@'`, `"azure.blob.shared_key" = "@"`, `"kerberos_keytab_content" = "@"`, `"s3.session_token" = "@"`,
		`(AWS_KEY_ID='@' AWS_TOKEN='@') ENCRYPTION=(MASTER_KEY='@')`, `SECRET_STRING = '@'`, `CREATE USER u PASSWORD = $$@$$`, `= PASSWORD('@')`, `CREDENTIALS '@' CSV`,
		`SECRET_ACCESS_KEY '@' SESSION_TOKEN '@';`, `IDENTIFIED WITH plain BY '@'`, `https://a/b?sv=1&sig=@&x=1`, `s3://b/k?X-Amz-Signature=@`,
		"curl -T x.csv \\\n -u root:@ http://fe/api", `-H "Authorization: Basic @"`,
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
		`ON a.token=b.token AND a.session_token = b.master_key WHERE token = 'the'`, `'primary.key' = 'id'`, `first_pass('ods.t')`, `'the password '+name+' is'`, `curl -u $USER:$PASSWORD`,
	} {
		if got := Hide(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestLongSecretsAreHiddenWhole(t *testing.T) {
	for text, want := range map[string]string{
		`'password' = 'it''s'`: `'password' = 'xxxxx'`,
		"-----BEGIN PRIVATE KEY-----\nab\ncd\nef\ngh\n-----END PRIVATE KEY-----": "-----BEGIN PRIVATE KEY-----\nxx\nxx\nxx\nxx\n-----END PRIVATE KEY-----",
	} {
		if got := Hide(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
