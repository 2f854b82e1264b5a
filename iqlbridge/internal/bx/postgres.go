package bx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
)

// postgres marks a busy view with a setting that lasts no longer than the transaction.
type postgres struct{}

var postgresTypes = map[string]string{
	"string": "TEXT", "double": "FLOAT8", "datetime": "TIMESTAMP", "tinyint": "SMALLINT",
	"long": "BIGINT", "binary": "BYTEA", "blob": "BYTEA", "": "TEXT",
}

func (postgres) begin() []string { return []string{"BEGIN", "SET LOCAL client_min_messages = warning"} }

func (postgres) prepare(name ast.TableName) []string {
	if name.Database == "" {
		return nil
	}
	return []string{"CREATE SCHEMA IF NOT EXISTS " + sqlpart.Quote(name.Database)}
}

func (postgres) table(name ast.TableName) string {
	if name.Database == "" {
		return sqlpart.Quote(name.Name)
	}
	return sqlpart.Quote(name.Database) + "." + sqlpart.Quote(name.Name)
}

func (postgres) typeName(word string) string {
	return cmp.Or(postgresTypes[word], strings.ToUpper(word))
}

// cast avoids VARCHAR(n), to which a cast cuts text short where storing it would fail.
func (postgres) cast(value, sqlType string) string {
	if strings.Contains(sqlType, "CHAR") {
		sqlType = "TEXT"
	}
	return "CAST(" + value + " AS " + sqlType + ")"
}

func (postgres) same(a, b string) string     { return a + " IS NOT DISTINCT FROM " + b }
func (postgres) sameKey(a, b string) string  { return a + " = " + b }
func (postgres) argument(name string) string { return "bx_call." + name }

func (postgres) exists(table string) string {
	return "to_regclass(" + quoteString(sqlpart.Quote(table)) + ") IS NOT NULL"
}

func (e postgres) insist(condition, message string) []string {
	return []string{"DO " + dollarQuoted("BEGIN\n"+statementList([]string{e.reject(condition, message)})+"END")}
}

func (postgres) scratch(name string, columns []parameter) []string {
	return []string{"DROP TABLE IF EXISTS " + name, "CREATE UNLOGGED TABLE " + name + " (" + declarations(columns) + ")"}
}

// dollarQuoted picks a tag that the body does not hold.
func dollarQuoted(body string) string {
	tag := "$bx$"
	if strings.Contains(body, tag) {
		tag = "$bx" + digest(body) + "$"
	}
	return tag + "\n" + body + "\n" + tag
}

// function pins the search path, which a session of postgres_fdw has emptied.
func function(name, parameters, result, body string) []string {
	return []string{
		"DROP FUNCTION IF EXISTS " + name,
		fmt.Sprintf("CREATE FUNCTION %s(%s) RETURNS %s LANGUAGE plpgsql SET search_path FROM CURRENT AS %s", name, parameters, result, dollarQuoted(body)),
	}
}

// procedure copies its arguments into a labelled block, so that no column can be mistaken for one.
func (postgres) procedure(name string, parameters []parameter, body []string) []string {
	aliases := make([]string, len(parameters))
	for i, p := range parameters {
		aliases[i] = fmt.Sprintf("%s ALIAS FOR $%d", p.name, i+1)
	}
	return function(quoted(name), joined(parameters, ", ", func(p parameter) string { return p.sqlType }), "void",
		"#variable_conflict use_column\n<<bx_call>>\nDECLARE\n"+statementList(aliases)+"BEGIN\n"+statementList(body)+"END")
}

func (postgres) call(name string, parameters []parameter, query string) string {
	arguments := joined(parameters, ", ", func(p parameter) string { return "bx_each." + p.name })
	return fmt.Sprintf("PERFORM %s(%s) FROM (%s) AS bx_each (%s)", quoted(name), arguments, query, joined(parameters, ", ", parameterName))
}

func (postgres) reject(condition, message string) string {
	return "IF " + condition + " THEN RAISE check_violation USING MESSAGE = " + quoteString(message) + "; END IF"
}

func busySetting(view string) string { return quoteString("bloodline.busy_" + digest(view)) }

func (postgres) enter(view string) string {
	return "PERFORM set_config(" + busySetting(view) + ", 'on', true)"
}

func (postgres) leave(view string) string {
	return "PERFORM set_config(" + busySetting(view) + ", '', true)"
}

func (postgres) idle(view string) string {
	return "current_setting(" + busySetting(view) + ", true) IS DISTINCT FROM 'on'"
}

// install uses statement triggers for w.finish: row triggers fire only once all
// rows have changed, and the view should be judged when all have been put back.
func (postgres) install(w watch) []string {
	var statements []string
	when := ""
	if w.when != "" {
		when = " WHEN (" + w.when + ")"
	}
	add := func(role, firing, level, body string) {
		name := quoted(w.name, role)
		statements = append(statements, function(name, "", "trigger", "#variable_conflict use_column\nBEGIN\n"+body+"END")[1],
			fmt.Sprintf("CREATE TRIGGER %s %s ON %s FOR EACH %s%s EXECUTE FUNCTION %[1]s()", name, firing, w.table, level, when))
	}
	const changes, result = " INSERT OR UPDATE OR DELETE", "  RETURN NULL;\n"
	add("lock", "BEFORE"+changes+" OR TRUNCATE", "STATEMENT", "  PERFORM pg_advisory_xact_lock(hashtext("+quoteString(w.lock)+"));\n"+result)
	if body := byEvent(w.before); body != "" {
		add("before", "BEFORE"+changes, "ROW", body+"  IF TG_OP = 'DELETE' THEN RETURN OLD; END IF;\n  RETURN NEW;\n")
	}
	if body := byEvent(w.after); body != "" {
		add("after", "AFTER"+changes, "ROW", body+result)
	}
	if len(w.finish) > 0 {
		add("finish", "AFTER"+changes, "STATEMENT", statementList(w.finish)+result)
	}
	add("truncate", "AFTER TRUNCATE", "STATEMENT", statementList(slices.Concat(w.truncated, w.finish))+result)
	return statements
}

func byEvent(statements func(event) []string) string {
	return joined(events, "", func(e event) string {
		if body := statements(e); len(body) > 0 {
			return "  IF TG_OP = '" + e.verb + "' THEN\n" + statementList(body) + "  END IF;\n"
		}
		return ""
	})
}

// uninstall drops the trigger functions, and with them the triggers.
func (postgres) uninstall(w watch) []string {
	names := joined([]string{"lock", "before", "after", "finish", "truncate"}, ", ", func(role string) string { return quoted(w.name, role) })
	return []string{"DROP FUNCTION IF EXISTS " + names + " CASCADE"}
}
