package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSDKHasNoAliasWhoseFieldsGoDocWouldHide(t *testing.T) {
	const sdk = "../../modules/sdk"
	entries, err := os.ReadDir(sdk)
	require.NoError(t, err)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".go" || entry.Name() == "aliases.go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(sdk, entry.Name()), nil, 0)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok && spec.Name.IsExported() && spec.Assign.IsValid() {
				_, isForeign := spec.Type.(*ast.SelectorExpr)
				assert.False(t, isForeign, "move %s to scripts/generate/aliases.go, and run make generate", spec.Name)
			}
		}
	}
}

func TestTheTypeOfEachFieldOfAnAliasHasAnAliasToo(t *testing.T) {
	definitions := map[string]definition{}
	require.NoError(t, readDefinitions("../../hostfuncs/abi", definitions))
	for _, a := range aliases {
		d, ok := definitions[a.target]
		if !ok {
			continue
		}
		for node := range ast.Preorder(d.Decl) {
			field, ok := node.(*ast.Field)
			if !ok {
				continue
			}
			for part := range ast.Preorder(field.Type) {
				if name, ok := part.(*ast.Ident); ok && definitions["abi."+name.Name].Type != nil {
					isIt := func(other alias) bool { return other.target == "abi."+name.Name }
					assert.True(t, slices.ContainsFunc(aliases, isIt), "%s has a field of type %s", a.name, name)
				}
			}
		}
	}
}
