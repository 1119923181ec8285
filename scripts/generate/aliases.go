package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/doc"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An alias gives a type of another package a name in package sdk.
type alias struct {
	name, target string
}

// aliases are all of the SDK's. go doc shows no fields for an alias, so each one's comment gets a copy of them.
var aliases = append([]alias{
	{"CallLimits", "abi.Limits"},
	{"CaseList", "abi.Cases"},
	{"DefenderStatus", "abi.Defender"},
	{"Selection", "walk.Selection"},
}, sameName(
	"Capability Code Error Payload PolicyView RootView ModuleView",
	"Coverage Digests Entry Kind Misread Place ReadRequest ReadResponse",
	"CaseChanged CaseEntry CaseFile CaseHeader CasePage CaseRequest",
	"Autorun Evidence Executable HostInfo Listener Listing Process Protection Service State",
	"Account Accounts Installed Package SudoRule Updates",
	"EventsRequest EventsResponse ResolveResponse",
	"Connector Header HTTPRequest HTTPResponse",
	"SemgrepFailure SemgrepKind SemgrepMatch SemgrepRequest SemgrepResponse SemgrepRule",
	"CallRecord Calls CallsRequest Secret SecretRequest",
	"CheckStatus Checks FileCounts ProjectStatus SecurityContract",
)...)

func sameName(families ...string) (list []alias) {
	for name := range strings.FieldsSeq(strings.Join(families, " ")) {
		list = append(list, alias{name, "abi." + name})
	}
	return list
}

// aliasedPackages are the folders of the packages that hold the targets.
var aliasedPackages = []string{"hostfuncs/abi", "modules/sdk/internal/walk"}

// A definition is a type's documentation, and the files that it was read from.
type definition struct {
	*doc.Type
	positions *token.FileSet
}

// sdkAliases returns the source file that declares the aliases.
func sdkAliases(checkout string) (string, error) {
	definitions := map[string]definition{}
	text := generated + "package sdk\n\nimport (\n"
	for _, folder := range aliasedPackages {
		if err := readDefinitions(filepath.Join(checkout, folder), definitions); err != nil {
			return "", err
		}
		text += fmt.Sprintf("%q\n", "cordon/"+folder)
	}
	text += ")\n"
	byName := func(a, b alias) int { return cmp.Compare(a.name, b.name) }
	for _, a := range slices.SortedFunc(slices.Values(aliases), byName) {
		d, ok := definitions[a.target]
		if !ok {
			return "", fmt.Errorf("the alias %s names %s, which does not exist", a.name, a.target)
		}
		declaration, err := d.declare(a)
		if err != nil {
			return "", err
		}
		text += "\n" + declaration
	}
	source, err := format.Source([]byte(text))
	return string(source), err
}

// readDefinitions adds a package's exported types, by their qualified names.
func readDefinitions(folder string, definitions map[string]definition) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	positions := token.NewFileSet()
	var files []*ast.File
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".go" {
			continue
		}
		file, err := parser.ParseFile(positions, filepath.Join(folder, entry.Name()), nil, parser.ParseComments)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	documentation, err := doc.NewFromFiles(positions, files, folder)
	if err != nil {
		return err
	}
	for _, t := range documentation.Types {
		definitions[documentation.Name+"."+t.Name] = definition{t, positions}
	}
	return nil
}

// declare returns an alias of the type, under a comment that has its fields, values and methods.
func (d definition) declare(a alias) (string, error) {
	spec := d.Decl.Specs[0].(*ast.TypeSpec)
	// The names of fields are kept, and those of their types become the SDK's.
	renameTypes(spec.Type)
	if fields, ok := spec.Type.(*ast.StructType); ok {
		for _, field := range fields.Fields.List {
			field.Tag = nil
		}
	}
	var shape strings.Builder
	if err := format.Node(&shape, d.positions, spec.Type); err != nil {
		return "", err
	}
	comment := strings.Replace(d.Doc, d.Name, a.name, 1) + "\n" + indent("\t", shape.String())
	if values := d.values(); values != nil {
		comment += "\nIts values are:\n\n" + indent("  - ", strings.Join(values, "\n"))
	}
	for _, method := range d.Methods {
		if method.Doc != "" {
			comment += "\nIts method " + method.Doc
		}
	}
	if spec.TypeParams != nil {
		parameter := spec.TypeParams.List[0].Names[0].Name
		a = alias{a.name + "[" + parameter + " any]", a.target + "[" + parameter + "]"}
	}
	return indent("// ", comment) + "type " + a.name + " = " + a.target + "\n", nil
}

// values returns those of the type's constants that are strings.
func (d definition) values() (values []string) {
	for _, group := range d.Consts {
		for _, spec := range group.Decl.Specs {
			for _, value := range spec.(*ast.ValueSpec).Values {
				if literal, ok := value.(*ast.BasicLit); ok && literal.Kind == token.STRING {
					values = append(values, literal.Value)
				}
			}
		}
	}
	return values
}

func renameTypes(node ast.Node) {
	ast.Inspect(node, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			renameTypes(node.Type)
			return false
		case *ast.Ident:
			if i := slices.IndexFunc(aliases, func(a alias) bool { return a.target == "abi."+node.Name }); i >= 0 {
				node.Name = aliases[i].name
			}
		}
		return true
	})
}

func indent(prefix, text string) (indented string) {
	for line := range strings.Lines(text) {
		indented += prefix + strings.TrimSuffix(line, "\n") + "\n"
	}
	return indented
}
