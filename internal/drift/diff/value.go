package diff

import (
	"bytes"
	"encoding/json"
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/drift/document"
)

// hash digests a value with its name. Only the order of a JSON object's keys and of attributes is left out.
func (d *differ) hash(v *document.Value) uint64 {
	if hash, known := d.hashes[v]; known {
		return hash
	}
	type digest struct {
		name, text          string
		kind                document.Type
		inOrder, inAnyOrder uint64
	}
	parts := digest{name: v.Name, text: v.Text}
	if !d.xml {
		parts.kind, parts.text = canonical(v)
	}
	for _, child := range v.Children {
		if d.xml && document.IsAttribute(child.Name) || !d.xml && v.Type == document.Object {
			parts.inAnyOrder += d.hash(child)
		} else {
			parts.inOrder = maphash.Comparable(d.seed, [2]uint64{parts.inOrder, d.hash(child)})
		}
	}
	hash := maphash.Comparable(d.seed, parts)
	if len(v.Children) > 0 {
		d.hashes[v] = hash
	}
	return hash
}

// forget frees a value of the new document once it has been compared.
func (d *differ) forget(v *document.Value) {
	if len(v.Children) > 0 {
		delete(d.hashes, v)
	}
	for _, child := range v.Children {
		d.forget(child)
	}
}

func sameScalar(a, b *document.Value) bool {
	if a.Type == b.Type && a.Text == b.Text {
		return true
	}
	aType, aText := canonical(a)
	bType, bText := canonical(b)
	return aType == bType && aText == bText
}

// canonical spells equal JSON numbers alike, exactly: 1.50, 15e-1 and 1.5 are one number.
func canonical(v *document.Value) (document.Type, string) {
	if v.Type != document.Integer && v.Type != document.Number {
		return v.Type, v.Text
	}
	text, negative := strings.CutPrefix(strings.ToLower(v.Text), "-")
	mantissa, power, scientific := strings.Cut(text, "e")
	exponent, err := strconv.ParseInt(power, 10, 32)
	if scientific && err != nil {
		return document.Number, v.Text
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	exponent += int64(len(whole) - len(digits))
	digits = strings.TrimLeft(digits, "0")
	if digits == "" {
		return document.Number, "0"
	}
	if negative {
		digits = "-" + digits
	}
	return document.Number, digits + "e" + strconv.FormatInt(exponent, 10)
}

// render writes a value as JSON. An XML element is its text, or else an object
// of its attributes, its children (a list where a name repeats) and "#text".
func (d *differ) render(v *document.Value) json.RawMessage {
	if v == nil {
		return nil
	}
	var out bytes.Buffer
	d.write(&out, v)
	return out.Bytes()
}

func (d *differ) write(out *bytes.Buffer, v *document.Value) {
	switch {
	case v.Type == document.Array:
		d.writeList(out, v.Children)
	case len(v.Children) > 0 || v.Type == document.Object:
		d.writeObject(out, v)
	case d.xml || v.Type == document.String:
		writeString(out, v.Text)
	case v.Type == document.Null:
		out.WriteString("null")
	default:
		out.WriteString(v.Text)
	}
}

func (d *differ) writeList(out *bytes.Buffer, items []*document.Value) {
	out.WriteByte('[')
	for i, item := range items {
		if i > 0 {
			out.WriteByte(',')
		}
		d.write(out, item)
	}
	out.WriteByte(']')
}

func (d *differ) writeObject(out *bytes.Buffer, v *document.Value) {
	var names []string
	byName := map[string][]*document.Value{}
	for _, child := range v.Children {
		if byName[child.Name] == nil {
			names = append(names, child.Name)
		}
		byName[child.Name] = append(byName[child.Name], child)
	}
	if v.Text != "" {
		names, byName["#text"] = append(names, "#text"), []*document.Value{textOf(v)}
	}
	out.WriteByte('{')
	for i, name := range names {
		if i > 0 {
			out.WriteByte(',')
		}
		writeString(out, name)
		out.WriteByte(':')
		if values := byName[name]; len(values) == 1 {
			d.write(out, values[0])
		} else {
			d.writeList(out, values)
		}
	}
	out.WriteByte('}')
}

func writeString(out *bytes.Buffer, text string) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	out.Truncate(out.Len() - 1)
}

func renderNames(names []string) json.RawMessage {
	list, _ := json.Marshal(names) // any strings can be encoded
	return list
}
