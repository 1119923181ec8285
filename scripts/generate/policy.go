package main

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"cordon/hostfuncs"
	"cordon/runtime/policy"
)

// A setting is a key as the manual and the example give it.
type setting struct {
	table, key, meaning string
	// value is its default in TOML, or an example if it has none that can be written.
	value     string
	isDefault bool
	variables []string
}

func settings(schema *page) (general, named []setting) {
	p := policy.Defaults("")
	p.Modules = map[string]policy.Module{"secrets": {}}
	p.Connectors = map[string]hostfuncs.Connector{"intel": {}}
	_ = p.EachKey(func(k policy.Key) error {
		dot := strings.LastIndex(k.Name, ".")
		s := setting{table: k.Name[:max(dot, 0)], key: k.Name[dot+1:], variables: k.Variables()}
		s.meaning = schema.comments[k.Table.Name()+"."+k.Field.Name]
		if least, most, bounded := strings.Cut(k.Field.Tag.Get("range"), ","); bounded {
			s.meaning += fmt.Sprintf(" From %s to %s.", least, most)
		}
		s.value, s.isDefault = valueOf(k)
		if strings.Contains(s.table, ".") {
			named = append(named, s)
		} else {
			general = append(general, s)
		}
		return nil
	})
	return general, named
}

func valueOf(k policy.Key) (text string, isDefault bool) {
	example, hasExample := k.Field.Tag.Lookup("example")
	switch {
	case hasExample && k.Value.Kind() == reflect.String:
		return strconv.Quote(example), false
	case hasExample:
		return example, false
	case k.Value.Kind() == reflect.Slice && k.Value.Len() == 0:
		return "[]", true
	}
	encoded, _ := json.Marshal(k.Value.Interface()) // strings, numbers and lists of them are the same in TOML
	return strings.ReplaceAll(string(encoded), `","`, `", "`), true
}

// withTables puts the tables of keys in the manual, each in place of the one with its heading.
func withTables(manual string, general, named []setting) string {
	replace := func(heading string, rows []string) {
		old := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(heading) + `\n(\|.*\n)*`)
		ruler := strings.Repeat("|---", strings.Count(heading, "|")-1) + "|"
		manual = old.ReplaceAllLiteralString(manual, heading+"\n"+ruler+"\n"+strings.Join(rows, ""))
	}
	var rows []string
	for _, s := range general {
		value := ""
		if s.isDefault && s.value != "[]" {
			value = "`" + s.value + "`"
		}
		variables := ""
		if len(s.variables) > 0 {
			variables = "`" + strings.Join(s.variables, "`, `") + "`"
		}
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s | %s |\n",
			strings.TrimPrefix(s.table+"."+s.key, "."), value, variables, s.meaning))
	}
	replace("| key | default | variables | meaning |", rows)
	for prefix, heading := range map[string]string{
		"modules.": "| key | meaning |", "connectors.": "| connector's key | meaning |",
	} {
		rows = nil
		for _, s := range named {
			if strings.HasPrefix(s.table, prefix) {
				rows = append(rows, fmt.Sprintf("| `%s` | %s |\n", s.key, s.meaning))
			}
		}
		replace(heading, rows)
	}
	return manual
}

const exampleOpening = `# Cordon's policy. Each line that starts with "#" and no space shows a setting at
# its default: remove the "#" to change it. Restart the server afterwards, and run
# ` + "`cordon doctor`" + ` to check your edit.
#
# Flags override the environment, which overrides this file. A relative path is
# relative to this file, and "~/" is your home folder. Write a Windows path in
# 'single quotes', or with forward slashes.
`

var namedTables = map[string]string{
	"connectors.intel": "Each server that a tool may reach has a table, with the keys that it needs. For example:",
	"modules.secrets":  "One module can have a table of its own; `cordon capabilities` names the modules. For example:",
}

// secondConnector takes the keys from secret_header on, which do not go with the first one's.
const secondConnector = `#
#   [connectors.api]
#   kind = "http"
#   url = "https://api.example/"
`

// example returns the commented policy file.
func example(general, named []setting) string {
	text, table := exampleOpening, ""
	for _, s := range general {
		text += "\n"
		if s.table != table {
			table = s.table
			text += "[" + table + "]\n"
		}
		mark := "#"
		if !s.isDefault {
			mark = "#   "
		}
		if len(s.variables) == 0 {
			mark = ""
		} else {
			s.meaning += " (" + strings.Join(s.variables, ", ") + ")"
		}
		text += comment(s.meaning) + mark + s.key + " = " + s.value + "\n"
	}
	for _, s := range named {
		if s.table != table {
			table = s.table
			text += "\n" + comment(namedTables[table]) + "#\n#   [" + table + "]\n"
		}
		if s.key == "secret_header" {
			text += secondConnector
		}
		text += comment(s.meaning) + "#   " + s.key + " = " + s.value + "\n"
	}
	return text
}

// comment wraps text in lines that start with "# ".
func comment(text string) (lines string) {
	const width = 100
	line := "#"
	for word := range strings.FieldsSeq(text) {
		if len(line)+1+len(word) > width {
			lines, line = lines+line+"\n", "#"
		}
		line += " " + word
	}
	return lines + line + "\n"
}
