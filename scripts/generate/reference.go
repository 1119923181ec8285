package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/all"
)

const (
	opening = `# Host functions

<!-- Written by "make generate", from the capabilities' descriptors and hostfuncs/abi. -->

This is everything that a module can do. It may import a function only if it is granted that function's capability.
[abi.md](abi.md) says how to call one, and ` + "`cordon capabilities`" + ` shows what each grant reaches under your policy.

| function | capability | lets a module | request | reply |
|---|---|---|---|---|
`
	messagesOpening = `
## Messages

A request may leave out any field, which then has its zero value. A reply leaves out a zero value where the field is
marked ` + "`?`" + `, and may give an empty list as ` + "`null`" + `.
`
)

type page struct {
	// comments are by "Type" and "Type.Field", and values by the name of a string type.
	comments map[string]string
	values   map[string][]string
	// messages are the structs that have been linked to, by title.
	messages map[string]reflect.Type
}

func readComments(folders ...string) (*page, error) {
	p := &page{map[string]string{}, map[string][]string{}, map[string]reflect.Type{}}
	for _, folder := range folders {
		if err := p.readSource(folder); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// reference returns the page of host functions.
func (p *page) reference() string {
	out := bytes.NewBufferString(opening)
	for _, c := range all.Table {
		capability := "none"
		if c.Name != "" {
			capability = "`" + string(c.Name) + "`"
		}
		if c.Effects().Any(hostfuncs.NeedsAgent) {
			capability += ", and the caller's token"
		}
		for _, f := range c.Funcs {
			fmt.Fprintf(out, "| `%s` | %s | %s | %s | %s |\n", f.Name, capability,
				f.Doc, p.typeName(f.Request), p.typeName(f.Response))
		}
	}
	out.WriteString(messagesOpening)
	// Writing a section can link to more.
	sections := map[string]string{}
	for len(sections) < len(p.messages) {
		for title, message := range maps.Clone(p.messages) {
			sections[title] = p.section(title, message)
		}
	}
	for _, title := range slices.Sorted(maps.Keys(sections)) {
		out.WriteString(sections[title])
	}
	return out.String()
}

func (p *page) readSource(dir string) error {
	files, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if len(files) == 0 || err != nil {
		return fmt.Errorf("there is no source in %s; run this at the top of the checkout", dir)
	}
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			return err
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok {
				p.readGroup(group)
			}
		}
	}
	return nil
}

func (p *page) readGroup(group *ast.GenDecl) {
	prose := func(c *ast.CommentGroup) string {
		return strings.ReplaceAll(strings.Join(strings.Fields(c.Text()), " "), "|", `\|`)
	}
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			if kind, ok := spec.Type.(*ast.Ident); ok && len(spec.Values) == 1 {
				if literal, ok := spec.Values[0].(*ast.BasicLit); ok && literal.Kind == token.STRING {
					p.values[kind.Name] = append(p.values[kind.Name], "`"+strings.Trim(literal.Value, `"`)+"`")
				}
			}
		case *ast.TypeSpec:
			if p.comments[spec.Name.Name] = prose(spec.Doc); spec.Doc == nil {
				p.comments[spec.Name.Name] = prose(group.Doc)
			}
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range fields.Fields.List {
					for _, name := range field.Names {
						p.comments[spec.Name.Name+"."+name.Name] = prose(field.Doc) + prose(field.Comment)
					}
				}
			}
		}
	}
}

// typeName names a type as JSON has it, and links to it if it is a message.
func (p *page) typeName(t reflect.Type) string {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[abi.Empty]():
		return "`{}`"
	case t == reflect.TypeFor[json.RawMessage]():
		return "any JSON"
	case t == reflect.TypeFor[time.Time]():
		return "RFC 3339 time"
	case t == reflect.TypeFor[[]byte]():
		return "base64 string"
	case kind == reflect.Pointer:
		return p.typeName(t.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		return "list of " + p.typeName(t.Elem())
	case kind == reflect.Map:
		return "object of " + p.typeName(t.Elem())
	case kind == reflect.Struct:
		title := strings.NewReplacer("["+t.PkgPath()+".", " of ", "]", "").Replace(t.Name())
		p.messages[title] = t
		return fmt.Sprintf("[%s](#%s)", title, strings.ReplaceAll(strings.ToLower(title), " ", "-"))
	case kind == reflect.String && t != reflect.TypeFor[abi.Capability]() && p.values[t.Name()] != nil:
		return strings.Join(p.values[t.Name()], ", ")
	case kind == reflect.String:
		return "string"
	case kind == reflect.Bool:
		return "boolean"
	case kind == reflect.Float32 || kind == reflect.Float64:
		return "number"
	}
	return "integer"
}

func goName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

func (p *page) section(title string, message reflect.Type) string {
	return fmt.Sprintf("\n### %s\n\n%s\n\n| field | type | meaning |\n|---|---|---|\n%s", title, p.comments[goName(message)], p.rows(message))
}

func (p *page) rows(message reflect.Type) (rows string) {
	for field := range message.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Type == reflect.TypeFor[abi.Payload]():
			rows += "| the body | raw bytes | |\n"
		case field.Anonymous && name == "":
			rows += p.rows(field.Type)
		case field.IsExported() && name != "-":
			if name == "" {
				name = field.Name
			}
			if name = "`" + name + "`"; strings.Contains(options, "omit") {
				name += "?"
			}
			row := fmt.Sprintf("| %s | %s | %s", name, p.typeName(field.Type), p.comments[goName(message)+"."+field.Name])
			rows += strings.TrimSpace(row) + " |\n"
		}
	}
	return rows
}
