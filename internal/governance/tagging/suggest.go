package tagging

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Suggestion is an untagged source column, or a key of one, that looks personal.
type Suggestion struct {
	Node        graph.Node
	Tag, Reason string
}

// sign is what one kind of personal data is called: in whole words of a name or a comment, and in Chinese.
type sign struct {
	tag     string
	pattern dialect.Pattern
}

func newSign(tag, words, chinese string) sign {
	words = strings.Trim(words+"|"+otherLanguages[tag], "|")
	return sign{tag, dialect.NewPattern(`\b(` + strings.ReplaceAll(words, " ", " ?") + `)\b|` + chinese)}
}

// otherLanguages has the words of Spanish, Portuguese, French and German, without their accents.
var otherLanguages = map[string]string{
	"pii.email":       "correo( electronico)?|correio( eletronico)?|courriel|e mail adresse",
	"pii.phone":       "telefonos?|celular|movil|telefones?|telemovel|portable|telefon( nummer| nr)?|handy( nummer)?|ruf nummer|mobil( nummer| funk)",
	"pii.national_id": "dni|nif|nie|cuit|cuil|curp|cedula|pasaporte|(nro|num|numero)( de)? doc(umento)?|cpf|passaporte|passeport|securite sociale|nir|(personal)? ausweis( nummer)?|reise pass|steuer( id| nummer)|sozialversicherungs nummer",
	"pii.bank":        "(nro|num|numero)( de)? (tarjeta|cuenta|cartao|conta|carte|compte)|tarjeta( de)? credito|cartao( de)? credito|cbu|rib|carte bancaire|konto nummer|kredit karte",
	"pii.credential":  "contrasena|senha|mot de passe|pass wort|kenn wort",
	"pii.ip":          "direccion ip|endereco ip|adresse ip|ip adresse",
	"pii.name":        "apellidos?|nombre (completo|cliente|persona)|primer nombre|^nombres?$|sobre nome|nome (completo|cliente)|^nome$|prenom|nom (de famille|complet|client)|^nom$|vor name|nach name|familien name",
	"pii.birthday":    "nacimiento|fec(ha)? nac|nascimento|naissance|geburts( datum| tag)",
	"pii.address":     "domicilio|direccion|calle|cod(igo)? postal|endereco|logradouro|morada|cep|adresse|rue|code postal|anschrift|strasse|plz|post leit zahl",
	"pii.location":    "latitud|longitud|breiten grad|langen grad",
	"pii.sensitive":   "sexo|genero|estado civil|salario|sueldo|religiao|sexe|salaire|geschlecht|gehalt|familien stand",
}

var withoutAccents = strings.NewReplacer(strings.Fields("á a à a â a ã a ä a ç c é e è e ê e í i î i ñ n ó o ô o õ o ö o ú u û u ü u ß ss")...)

// signs are in order: "email address" and "ip address" are not postal addresses.
var signs = []sign{
	newSign("pii.email", "e mail|mail|e mail addr(ess)?|you xiang", "邮箱|郵箱|电子邮件|電子郵件"),
	newSign("pii.phone", "(tele|cell|mobile)? phone( no| num| number)?|mobile|tel|msisdn|fax|shou ji( hao)?|dian hua", "手机号|手機號|手机$|电话|電話|联系方式"),
	newSign("pii.national_id", "ssn|social security|national id|id card( no)?|id (no|number)|identity (card|no|number)|passport|cert no|tax (id|number)|"+
		"driver s? licen[cs]e|sfz|shen fen zheng", "身份证|身份證|证件号|證件號|护照|護照|驾驶证|社保号"),
	newSign("pii.bank", "(credit|debit|bank) card( no)?|card (no|num|number)|bank account|account (no|number)|iban|cvv", "银行卡|銀行卡|信用卡|卡号|银行账[号户]"),
	newSign("pii.credential", "pass word|passwd|pwd|access token", "密码|密碼|口令"),
	newSign("pii.ip", "ip|ip addr(ess)?|ipv[46]|remote addr", "ip地址"),
	newSign("pii.device", "imei|imsi|idfa|oaid|android id|device id|mac addr(ess)?|open id", "设备号|设备标识|设备id"),
	newSign("pii.name", "(full|first|last|given|family|middle|real|true|nick|user|login|customer|contact|buyer|receiver|recipient|employee|patient|person) name|"+
		"surname|consignee|xing ming", "姓名|昵称|暱稱|用户名|收货人|收件人|联系人"),
	newSign("pii.birthday", "birth( day| date)?|date of birth|dob|sheng ri", "生日|出生"),
	newSign("pii.address", "address|addr|street|post code|postal code|zip code|di zhi", "住址|收货地址|家庭地址|详细地址|联系地址|通讯地址|送货地址|^地址$|邮编"),
	newSign("pii.location", "latitude|longitude|lat|lng|gps", "经度|纬度|經度|緯度"),
	newSign("pii.sensitive", "gender|sex|ethnicity|religion|salary|diagnosis|marital status", "性别|性別|民族|宗教|工资|薪资|病历|婚姻"),
}

var (
	wordBreak = dialect.NewPattern(`(\p{Ll})(\p{Lu})|[_\-.']|(\pL)(\d+$)`)
	// aboutValue marks a column that says something of such data, and holds none: phone_count, has_email.
	aboutValue = dialect.NewPattern(`^(is|has|num|count|tipo|cant|flag) | (cnt|count|flag|type|status|verified|len|length|model|brand|os)$|^(address|addr|email|phone) id$`)
)

func words(name string) string {
	return strings.ToLower(wordBreak().ReplaceAllString(name, "$1$3 $2"))
}

// opening gives the words of a comment that say what the column is. Later ones tell of its uses, and of other columns.
func opening(comment string) string {
	const mostWords = 8
	list := strings.Fields(comment)
	return strings.Join(list[:min(len(list), mostWords)], " ")
}

// looksPersonal gives the tag that a name or its comment suggests, with the reason.
func looksPersonal(name, comment string) (tag, reason string) {
	name, comment = withoutAccents.Replace(strings.TrimSpace(words(name))), withoutAccents.Replace(strings.ToLower(comment))
	if aboutValue.Matches(name) && name != "marital status" {
		return "", ""
	}
	for _, text := range []struct{ kind, value string }{{"name", name}, {"comment", opening(comment)}} {
		for _, s := range signs {
			if found := s.pattern().FindString(text.value); found != "" {
				return s.tag, "its " + text.kind + ` has "` + strings.TrimSpace(found) + `"`
			}
		}
	}
	return "", ""
}

// Suggest lists the columns, fields and keys that look personal and have no tag,
// in the tables that nothing in the repository fills from another table.
func Suggest(g *graph.Graph, tagged *Result) []Suggestion {
	var list []Suggestion
	type verdict struct{ tag, reason string }
	verdicts := map[[2]string]verdict{} // names repeat from table to table
	for _, name := range g.TableNames() {
		isFilled := slices.ContainsFunc(g.Writers(name), func(w graph.Write) bool {
			return len(w.Tables) > 0 && w.Kind != rel.WriteGenerated && !readsOnlyItself(w)
		})
		if isFilled && !slices.ContainsFunc(g.Writers(name), writesUnknownColumns) {
			continue
		}
		eachCandidate(g, g.Table(name), func(n graph.Node, label, comment string) {
			v, seen := verdicts[[2]string{label, comment}]
			if !seen {
				v.tag, v.reason = looksPersonal(label, comment)
				verdicts[[2]string{label, comment}] = v
			}
			if v.tag != "" && isFilled {
				n = behindStars(g, n)
			}
			if v.tag != "" && n.Table != "" && len(tagged.Names(n)) == 0 {
				list = append(list, Suggestion{Node: n, Tag: v.tag, Reason: v.reason})
			}
		})
	}
	slices.SortStableFunc(list, func(a, b Suggestion) int { return cmp.Compare(a.Node.String(), b.Node.String()) })
	return slices.CompactFunc(list, func(a, b Suggestion) bool { return a.Node.String() == b.Node.String() })
}

func writesUnknownColumns(w graph.Write) bool {
	return slices.ContainsFunc(w.Columns, func(c facts.Column) bool {
		return slices.ContainsFunc(c.Sources, func(s facts.Source) bool { return s.Column == catalog.Rest })
	})
}

// behindStars follows a column back through the stars that copy it, to a table without DDL that nothing fills.
// It gives no node if the column is named on the way, since its source is then a candidate by itself.
func behindStars(g *graph.Graph, n graph.Node) graph.Node {
	search := graph.NewSearch(n)
	for at := range search.Nodes {
		steps := g.Upstream(at, graph.Origin)
		if t := g.Table(at.Table); len(steps) == 0 && at != n && t != nil && !slices.Contains(t.Columns, at.Column) {
			if at.Column == catalog.Rest { // by position, so its name there is not known
				return n
			}
			return at
		}
		for _, step := range steps {
			search.Add(step.From)
		}
	}
	return graph.Node{}
}

func readsOnlyItself(w graph.Write) bool { return len(w.Tables) == 1 && w.Tables[0].Name == w.Target }

// eachCandidate visits a table's columns, their struct fields, and the keys that statements read from them.
func eachCandidate(g *graph.Graph, table *graph.Table, visit func(n graph.Node, label, comment string)) {
	for i, column := range table.Columns {
		n := graph.Node{Table: table.Name, Column: column}
		if !table.Declares(column) {
			visit(n, column, "")
			continue
		}
		declared := table.Declared.Columns[i]
		visit(n, column, declared.Comment)
		eachField(declared.Type, "", func(key keypath.Path, f ast.TypeField) {
			visit(graph.Node{Table: table.Name, Column: column, Path: key}, f.Name, f.Comment)
		})
	}
	keys := func(sources []facts.Source) {
		for _, s := range sources {
			label := ""
			for rest := s.Path; rest != "" && s.Table == table.Name; {
				var step keypath.Path
				step, rest = rest.Cut()
				name, _ := step.Name()
				label = cmp.Or(name, label)
			}
			if label != "" {
				visit(graph.Node{Table: table.Name, Column: s.Column, Path: s.Path}, label, "")
			}
		}
	}
	for _, w := range g.Readers(table.Name) {
		keys(w.Rows)
		for _, c := range w.Columns {
			keys(c.Sources)
		}
	}
}
