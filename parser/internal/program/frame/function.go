package frame

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/parser/internal/program/interp"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

func decimal(n int) string { return strconv.Itoa(n) }

// signatures says how a function reads each argument; the last letter holds for the rest. A string is the name of
// a column under c and n, and a constant under v. What is not known is a column under c alone. Other functions take columns.
var signatures = sync.OnceValue(func() map[string]string {
	byName := map[string]string{}
	for signature, names := range map[string]string{
		"cv": `array_append array_contains array_join array_position array_prepend array_remove assert_true collate date_format decode element_at encode
			from_csv from_json from_unixtime from_utc_timestamp from_xml get_json_object instr json_tuple lag lead listagg listagg_distinct lpad map_contains_key
			next_day regexp_extract regexp_replace rpad session_window split string_agg string_agg_distinct substring_index to_csv to_date to_json to_timestamp
			to_utc_timestamp to_xml translate trunc try_to_date try_variant_get unix_timestamp variant_get window from_avro to_avro`,
		"cn": `add_months approx_count_distinct approx_percentile array_repeat bround conv date_add date_sub dateadd first first_value last last_value any_value
			format_number get nth_value percentile percentile_approx pow power repeat round sha2 shiftleft shiftright slice sort_array substr substring`,
		"ccv": "array_insert",
		"vc":  "concat_ws date_trunc format_string timestamp_add timestamp_diff",
		"vcn": "locate",
		"v":   "raise_error schema_of_csv schema_of_json schema_of_xml ntile rand randn",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = signature
		}
	}
	return byName
})

// sqlNames gives the name in SQL of each function that has another in programs.
var sqlNames = map[string]string{
	"create_map": "map", "mean": "avg", "approxcountdistinct": "approx_count_distinct", "todegrees": "degrees", "toradians": "radians", "stddev": "stddev",
	"timestamp_add": "timestampadd", "timestamp_diff": "timestampdiff", "negate": "negative", "bitwisenot": "bitwise_not",
}

// distinctNames is the same for those that stand for an aggregate with DISTINCT.
var distinctNames = map[string]string{
	"countdistinct": "count", "count_distinct": "count", "sumdistinct": "sum", "sum_distinct": "sum", "listagg_distinct": "listagg", "string_agg_distinct": "string_agg",
}

// ownFunctions are those that only programs have.
var ownFunctions = strings.Fields(`col column lit typedLit typedlit expr when udf pandas_udf broadcast asc desc asc_nulls_first asc_nulls_last desc_nulls_first
	desc_nulls_last call_udf callUDF call_function struct not product monotonically_increasing_id days hours months years`)

func isSparkFunction(name string) bool {
	lower := strings.ToLower(name)
	return slices.Contains(ownFunctions, name) || sqlNames[lower] != "" || distinctNames[lower] != "" ||
		(name == lower || strings.HasPrefix(name, "shift")) && dialect.OfDataFrames.Routines.IsBuiltin(lower)
}

var (
	// sharedBuiltins are those of Python's own functions that importing all of Spark's hides.
	sharedBuiltins = strings.Fields("abs ascii bin chr filter hash hex max min pow round slice sum")
	// commonNames are Spark's names in SQL that more likely mean something else in a program.
	commonNames = strings.Fields("len map any range int float date string timestamp time format str list set type print next zip open bool id copy now version user log")
)

// meansSpark reports whether a call is of one of Spark's functions. owner is the name before its last dot.
func (s *Session) meansSpark(c *call, owner string) bool {
	hasColumn := slices.ContainsFunc(c.All(), isColumn)
	switch {
	case c.Method == syntax.ColumnFunction, c.Path == "Symbol" && s.in.JVM && s.isUsed:
		return true
	case c.Library != "":
		return strings.Contains(c.Library, "spark.") && (strings.Contains(c.Library, ".functions.") || c.Method == "Column" || c.Method == "UserDefinedFunction")
	case c.Receiver != nil || strings.Contains(c.Path, "."):
		return slices.Contains([]string{"F", "functions", "sf", "fn", "func", "f"}, owner) && isSparkFunction(c.Method) && (len(owner) != 1 || owner == "F" || s.isUsed && c.Method != "split")
	case c.Method == "Column" && s.in.JVM:
		return true
	case !isSparkFunction(c.Method):
		return false
	case s.in.ImportsAll("pyspark.sql.functions"):
		return !slices.Contains(commonNames, c.Method) || c.Method == "log" || c.Method == "now"
	case s.in.JVM && (s.in.ImportsAll("org.apache.spark.sql.functions") || s.isUsed):
		return true
	case slices.Contains(commonNames, c.Method), c.Method == "reduce":
		return false
	case slices.Contains(sharedBuiltins, c.Method):
		return hasColumn && c.Method != "sum"
	}
	return hasColumn || s.isUsed || slices.Contains([]string{"col", "lit", "expr", "udf"}, c.Method)
}

// nullary are the functions that Scala may call without parentheses.
var nullary = strings.Fields("row_number rank dense_rank percent_rank cume_dist current_date current_timestamp monotonically_increasing_id input_file_name rand randn uuid")

// Bare gives the Column of such a function, or nil for any other name.
func (s *Session) Bare(name string, at source.Span) *value {
	if name = strings.TrimPrefix(strings.TrimPrefix(name, "functions."), "F."); !slices.Contains(nullary, name) {
		return nil
	}
	b := s.build(&call{Span: at})
	return b.done(b.apply(name))
}

// function calls one of pyspark.sql.functions, or returns nil.
func (s *Session) function(c *call, owner string) *value {
	if c.Text == c.Path && s.in.JVM && len(c.All()) == 0 && !slices.Contains(nullary, c.Method) || !s.meansSpark(c, owner) {
		return nil
	}
	b, first := s.build(c), c.Arg(0, "col", "str", "f")
	switch c.Method {
	case "col", "column", "Column", "Symbol", syntax.ColumnFunction, "asc", "asc_nulls_first", "asc_nulls_last":
		return b.done(b.column(first))
	case "desc", "desc_nulls_first", "desc_nulls_last":
		return s.in.Send(c.Send(b.done(b.column(first)), "desc"))
	case "lit", "typedLit", "typedlit":
		if isColumn(first) {
			return first
		}
		return b.done(b.constant(first))
	case "expr":
		return pyeval.NewObject(b.computed(first))
	case "when":
		return b.done(&ast.Case{Span: b.at, Whens: []ast.When{{Condition: b.column(c.Arg(0, "condition")), Result: b.value(c.Arg(1, "value"))}}})
	case "not":
		return b.done(b.operation(ast.OpNot, b.column(first)))
	case "broadcast":
		return c.Arg(0, "df")
	case "from_csv", "from_xml":
		if of := b.typeOf(c.Arg(1, "schema")); of != nil {
			return b.done(&ast.Cast{Span: b.at, Expr: b.sqlFunction(), Type: of})
		}
	case "udf", "pandas_udf", "arrow_udf", "UserDefinedFunction":
		if first.Is(pyeval.Function) || first.Is(pyeval.Unknown) && !strings.Contains(first.Name, "Type") || first.Is(pyeval.Hosted) && !isType(first) {
			return s.newUDF(first, "", b.resultType(c.Arg(1, "returnType")))
		}
		return pyeval.NewFunction(func(inner *call) *value { return s.newUDF(inner.Arg(0), "", b.resultType(c.Arg(0, "returnType"))) })
	case "call_udf", "callUDF", "call_function":
		name, operands := strings.ToLower(b.spelled(first)), b.columns(b.rest(1))
		if rows := s.in.RowsOf(s.registered[name]); rows != nil {
			operands = append(operands, b.fromDriver(rows))
		}
		return b.done(b.apply(name, operands...))
	}
	return b.done(b.sqlFunction())
}

func (b *builder) sqlFunction() ast.Expr {
	c := b.call
	name := strings.ToLower(c.Method)
	signature, args := cmp.Or(signatures()[name], "c"), inOrder(c)
	if strings.HasSuffix(signature, "c") {
		args = b.flat(args)
	}
	applied := b.apply(cmp.Or(sqlNames[name], distinctNames[name], name))
	applied.Distinct = distinctNames[name] != ""
	if name == "product" {
		applied.Name = "sum" // an aggregate that SQL has no name for
	}
	// In Scala a function takes either names or Columns, and beside a Column a string is a constant.
	takesColumns := b.in.JVM && name != "pow" && name != "atan2" && slices.ContainsFunc(args, isColumn)
	for i, arg := range args {
		var expr ast.Expr
		switch kind := signature[min(i, len(signature)-1)]; {
		case arg.Is(pyeval.Function), strings.Contains(arg.Library, ".functions."):
			expr = b.lambda(arg)
		case kind == 'v' || takesColumns && arg.Is(pyeval.String) || kind == 'n' && b.in.IsUnknown(arg):
			expr = b.value(arg)
		default:
			expr = b.column(arg)
		}
		if column, ok := pyeval.As[*Column](arg); name == "struct" && ok && column.aliases != nil {
			expr = &ast.Aliased{Span: b.at, Expr: expr, Alias: column.aliases[0]}
		} else if own, isOwn := expr.(*ast.FrameColumn); name == "struct" && isOwn && !isStar(own.Name) {
			expr = &ast.Aliased{Span: b.at, Expr: expr, Alias: b.ident(nameOf(own))}
		}
		applied.Args = append(applied.Args, expr)
	}
	return applied
}

// firstKeywords are the names that functions give to their first parameter.
var firstKeywords = strings.Fields("col col1 date timestamp str string start")

// inOrder lists the arguments of a function, whose keywords may be in any order.
func inOrder(c *call) []*value {
	args := slices.Clone(c.All())
	first := slices.IndexFunc(c.Named.Keys, func(key string) bool { return slices.Contains(firstKeywords, key) })
	if len(c.Args) == 0 && first > 0 && !strings.HasPrefix(signatures()[c.Method], "v") {
		args[0], args[first] = args[first], args[0]
	}
	return args
}

// lambda reads the function that transform, filter and their kin are given, by calling it on stand-ins.
func (b *builder) lambda(v *value) ast.Expr {
	count := 1
	if f, ok := pyeval.As[*interp.Function](v); ok {
		count = len(f.Required())
	}
	lambda := &ast.Lambda{Span: b.at}
	var args []*value
	for range count {
		b.lambdas++
		name := b.ident("lambda " + decimal(b.lambdas))
		lambda.Params = append(lambda.Params, name)
		args = append(args, b.build(b.call).done(&ast.ColumnRef{Span: b.at, Parts: []ast.Ident{name}}))
	}
	defer func() { b.lambdas -= count }()
	result := b.in.Invoke(v, b.call, args...)
	if result.Is(pyeval.Unknown) {
		lambda.Body = b.apply("function", b.values(args)...)
	} else {
		lambda.Body = b.value(result)
	}
	return lambda
}

// dismiss notes that a function is given only the values of rows.
func (s *Session) dismiss(v *value) {
	if f, ok := pyeval.As[*interp.Function](v); ok {
		s.in.Dismiss(f)
	}
}

// udf is a function of the user's, whose result may come from any of its arguments.
type udf struct {
	*Session
	name string
	// body may be nil.
	body *value
	// result is nil if its type is not known.
	result *ast.Type
}

// resultType reads the type that a UDF is declared with, which may be nil.
func (b *builder) resultType(declared *value) *ast.Type {
	if declared == nil && !b.in.JVM {
		return &ast.Type{Name: "string"}
	}
	return b.typeOf(declared)
}

func (s *Session) newUDF(body *value, name string, result *ast.Type) *value {
	s.dismiss(body)
	if f, isOwn := pyeval.As[*interp.Function](body); isOwn && result == nil && s.in.JVM {
		result = structType(s.in.ResultFields(f))
	}
	if name == "" && body != nil {
		name = body.Name
	}
	name = strings.ToLower(name)
	if !plainName.Matches(name) || function.Named(name) != function.Unknown {
		name = "udf"
	}
	return pyeval.NewObject(&udf{Session: s, name: name, body: body, result: result})
}

// structType gives that of some fields whose own types are not known, or nil if there are none.
func structType(names []string) *ast.Type {
	if len(names) == 0 {
		return nil
	}
	of := &ast.Type{Name: "struct"}
	for _, name := range names {
		of.Fields = append(of.Fields, ast.TypeField{Name: strings.ToLower(name), Key: name})
	}
	return of
}

var plainName = dialect.NewPattern(`^[A-Za-z_]\w*$`)

// Attribute implements pyeval.Object.
func (u *udf) Attribute(read *call) *value {
	if strings.HasPrefix(read.Method, "asNon") {
		return read.Receiver
	}
	return nil
}

// Method implements pyeval.Object.
func (u *udf) Method(c *call) *value {
	switch c.Method {
	case pyeval.Apply, "apply":
		b := u.build(c)
		applied := b.apply(u.name, b.columns(b.flat(c.All()))...)
		if rows := u.in.RowsOf(u.body); rows != nil {
			applied.Args = append(applied.Args, b.fromDriver(rows))
		}
		if u.result == nil {
			return b.done(applied)
		}
		return b.done(&ast.Cast{Span: b.at, Expr: applied, Type: u.result})
	case pyeval.IsInstance:
		return pyeval.NewBool(c.Args[0].Str() == "Callable" || c.Args[0].Str() == "UserDefinedFunction")
	case "asNondeterministic", "asNonNullable", "withName":
		return c.Receiver
	}
	return nil
}

// Defined gives what a library's decorator makes of a function, or nil.
func (s *Session) Defined(f *interp.Function) *value {
	for _, decorator := range f.Decorators {
		if decorator.Method == "udf" || decorator.Method == "pandas_udf" || decorator.Method == "arrow_udf" {
			return s.newUDF(f.Value(), f.Name(), s.build(decorator).resultType(decorator.Arg(0, "returnType")))
		}
	}
	s.defineDataset(f)
	return nil
}
