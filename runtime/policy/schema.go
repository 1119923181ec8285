package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Key is one setting of a policy.
type Key struct {
	// Name is as in the file, with dots after its tables.
	Name  string
	Value reflect.Value
	// Field is the field of Table that defines it.
	Table reflect.Type
	Field reflect.StructField
}

// EachKey visits every setting in the order of the schema, each connector's and module's too. Visit may set it.
func (p *Policy) EachKey(visit func(Key) error) error {
	if err := eachKey("", reflect.ValueOf(p).Elem(), visit); err != nil {
		return err
	}
	if err := eachTable("connectors.", p.Connectors, visit); err != nil {
		return err
	}
	return eachTable("modules.", p.Modules, visit)
}

// namedTables are those that hold a table for each of the operator's names.
var namedTables = []string{"modules", "connectors"}

func eachTable[Table any](prefix string, tables map[string]Table, visit func(Key) error) error {
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		table := tables[name]
		if err := eachKey(prefix+name+".", reflect.ValueOf(&table).Elem(), visit); err != nil {
			return err
		}
		tables[name] = table
	}
	return nil
}

func eachKey(prefix string, table reflect.Value, visit func(Key) error) (err error) {
	for field, value := range table.Fields() {
		switch name := field.Tag.Get("toml"); {
		case err != nil || name == "-" || slices.Contains(namedTables, name):
		case field.Anonymous:
			err = eachKey(prefix, value, visit)
		case value.Kind() == reflect.Struct:
			err = eachKey(prefix+name+".", value, visit)
		default:
			err = visit(Key{prefix + name, value, table.Type(), field})
		}
	}
	return err
}

// Variables returns the key's environment variables. The first that is set wins.
func (k Key) Variables() []string {
	own := "CORDON_" + strings.ToUpper(strings.NewReplacer(".", "_", "-", "_").Replace(k.Name))
	return slices.DeleteFunc([]string{own, k.Field.Tag.Get("env")}, func(name string) bool {
		return name == "" || k.Name == "format"
	})
}

// mustBe is the error for a value of the wrong type. No error quotes a value: the
// cause is shown to the model, and a value may be a secret.
func (k Key) mustBe() error {
	return errors.New("must be " + map[reflect.Kind]string{
		reflect.Int: "a whole number", reflect.Bool: "true or false", reflect.String: "a string in quotes",
		reflect.Slice: `a list of strings, like ["a", "b"]`, reflect.Map: "names with strings",
	}[k.Value.Kind()])
}

// parse sets the key from a variable's text.
func (k Key) parse(text string) error {
	switch v := k.Value; v.Kind() {
	case reflect.Int:
		n, err := strconv.Atoi(text)
		if err != nil {
			return k.mustBe()
		}
		v.SetInt(int64(n))
	case reflect.Bool:
		i := slices.Index([]string{"false", "true", "0", "1", "no", "yes", "off", "on"}, strings.ToLower(text))
		if i < 0 {
			return k.mustBe()
		}
		v.SetBool(i%2 == 1)
	case reflect.Slice:
		v.Set(reflect.ValueOf(splitList(text)))
	case reflect.Map:
		pairs := map[string]string{}
		for _, pair := range splitList(text) {
			name, value, isPair := strings.Cut(pair, "=")
			if !isPair {
				return errors.New("must be name=value, with commas between pairs")
			}
			pairs[name] = value
		}
		v.Set(reflect.ValueOf(pairs))
	default:
		v.SetString(text)
	}
	return k.settle("")
}

func splitList(text string) []string {
	list := []string{}
	for item := range strings.SplitSeq(text, ",") {
		item = strings.Trim(item, "\" \t")
		if item != "" {
			list = append(list, item)
		}
	}
	return list
}

// settle applies the key's range and path tags to a value that was given. A relative path is under folder.
func (k Key) settle(folder string) error {
	var least, most int64
	if n, _ := fmt.Sscanf(k.Field.Tag.Get("range"), "%d,%d", &least, &most); n == 2 {
		if k.Value.Int() < least || k.Value.Int() > most {
			return fmt.Errorf("must be from %d to %d", least, most)
		}
	}
	kind := k.Field.Tag.Get("path")
	if kind == "" {
		return nil
	}
	if k.Value.Kind() == reflect.String {
		return settlePath(k.Value, kind, folder)
	}
	for _, item := range k.Value.Seq2() {
		if err := settlePath(item, kind, folder); err != nil {
			return err
		}
	}
	return nil
}

func settlePath(v reflect.Value, kind, folder string) error {
	switch text := v.String(); {
	case text == "" || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' }):
		return errors.New("has an empty path, or a control character in one; " + windowsPathAdvice)
	case kind == "or glob" && !strings.ContainsAny(text, `/\`):
		if _, err := path.Match(text, ""); err != nil {
			return errors.New("has a malformed glob")
		}
	default:
		v.SetString(absolute(text, folder))
	}
	return nil
}

const windowsPathAdvice = "write a Windows path in 'single quotes' or with forward slashes"

// Nearest returns the valid name that is closest to a mistyped one. A key of that
// very name in another table is close, since a key that follows a header falls into its table.
func Nearest(name string, valid []string) string {
	if len(valid) == 0 {
		return ""
	}
	name = strings.ToLower(name[:min(len(name), 64)])
	distance := func(to string) int {
		if last := to[strings.LastIndex(to, ".")+1:]; len(last) > 3 && strings.Contains(name, last) {
			return min(2, levenshtein.ComputeDistance(name, to))
		}
		return levenshtein.ComputeDistance(name, to)
	}
	return slices.MinFunc(valid, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
}
