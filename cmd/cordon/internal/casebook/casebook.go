// Package casebook is the operator's way into every agent's cases. What a case means is worked out in the
// sandbox, by a module that no server offers, and each such call is audited as the operator's.
package casebook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/cases"
	"cordon/runtime/gate"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

// A Book answers questions about cases.
type Book struct{ gate *gate.Gate }

// Args name a case, and what is asked of it.
type Args struct {
	Case   string `json:"case,omitempty"`
	Owner  string `json:"owner,omitempty"`
	Format string `json:"format,omitempty"`
	ID     int    `json:"id,omitempty"`
}

// forOperator returns a policy that serves only the operator's module, with room for a whole case.
func forOperator(p *policy.Policy, roots []string) *policy.Policy {
	own := *p
	own.Toolsets, own.Files.Roots = []string{policy.OperatorToolset}, roots
	own.Modules, own.Approvals.Require, own.Approvals.Waive = nil, nil, nil
	own.Limits.MemoryMiB, own.Limits.CallSeconds, own.Limits.ResultBytes = 2047, 1800, 200<<20
	return &own
}

// Open returns a book that can read no file.
func Open(p *policy.Policy) *Book {
	own := forOperator(p, nil)
	return &Book{gate.New(own, registry.Load(own))}
}

// OpenToVerify returns a book that can read the folders of one case's evidence. It confines the process.
func OpenToVerify(p *policy.Policy, c abi.CaseHeader) (*Book, error) {
	var folders []string
	for request := (abi.CaseRequest{Case: c.Name}); ; {
		page, err := cases.StoreIn(p.DataDir()).Read(c.Owner, request, cases.Everything)
		if err != nil {
			return nil, err
		}
		for _, file := range page.Files {
			folders = append(folders, folderOf(filepath.FromSlash(file.Path)))
		}
		if page.Next == 0 {
			slices.Sort(folders)
			return &Book{gate.NewConfined(forOperator(p, slices.Compact(folders)))}, nil
		}
		request.From = page.Next
	}
}

// folderOf returns the folder that holds a file, or the archive that it is in.
func folderOf(file string) string {
	for above := filepath.Dir(file); above != filepath.Dir(above); above = filepath.Dir(above) {
		if info, err := os.Stat(above); err == nil && info.Mode().IsRegular() {
			return filepath.Dir(above)
		}
	}
	return filepath.Dir(file)
}

// Ask calls case_list, case_export, case_record or case_verify.
func (b *Book) Ask(ctx context.Context, tool string, a Args) (string, error) {
	arguments, _ := json.Marshal(a) // strings and numbers always encode
	result := b.gate.Call(ctx, gate.Request{Tool: tool, Arguments: arguments, Operator: true})
	if result.IsError {
		return "", errors.New(result.Text)
	}
	return result.Text, nil
}

// Close releases the book.
func (b *Book) Close() error { return b.gate.Close() }

// Anonymous is how the operator names the owner of a case that was opened without a token.
const Anonymous = "anonymous"

// OwnerOf returns the name that the operator knows a case's owner by.
func OwnerOf(owner string) string {
	if owner == "" {
		return Anonymous
	}
	return owner
}

// Find returns the one case with a name. Agent, if set, chooses among those of several agents.
func Find(p *policy.Policy, name, agent string) (abi.CaseHeader, error) {
	all, err := cases.StoreIn(p.DataDir()).List()
	if err != nil {
		return abi.CaseHeader{}, err
	}
	var found []abi.CaseHeader
	var owners []string
	for _, c := range all.Cases {
		if slices.Equal(words(c.Name), words(name)) && (agent == "" || agent == OwnerOf(c.Owner)) {
			found, owners = append(found, c), append(owners, OwnerOf(c.Owner))
		}
	}
	switch len(found) {
	case 0:
		hints := append([]string{"cordon case list shows them"}, all.Unreadable...)
		return abi.CaseHeader{}, fmt.Errorf("there is no case %q\nhint: %s", name, strings.Join(hints, "\nhint: "))
	case 1:
		return found[0], nil
	}
	return abi.CaseHeader{}, fmt.Errorf("%d agents have a case %q\nhint: add --agent with one of %s",
		len(found), name, strings.Join(owners, ", "))
}

// words leaves out of a name what case_add does: capitals and punctuation.
func words(name string) []string {
	isGap := func(r rune) bool {
		return (unicode.IsSpace(r) || unicode.IsPunct(r) || unicode.IsSymbol(r)) && r != '_'
	}
	return strings.FieldsFunc(strings.ToLower(name), isGap)
}
