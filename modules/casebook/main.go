// Command casebook is the module behind `cordon case` and the dashboard's cases. It is the operator's,
// and no server offers it. It trusts nothing in a case.
package main

import (
	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

type caseArgs struct {
	Case  string `json:"case"`
	Owner string `json:"owner,omitempty"`
}

type exportArgs struct {
	Case   string `json:"case"`
	Owner  string `json:"owner,omitempty"`
	Format string `json:"format"`
}

type recordArgs struct {
	Case  string `json:"case"`
	Owner string `json:"owner,omitempty"`
	ID    int    `json:"id"`
}

func init() {
	sdk.Tool("case_list", "List every agent's cases.", list)
	sdk.Tool("case_export", "Write a whole case in some format.", export)
	sdk.Tool("case_record", "Give one piece of evidence with its record.", oneRecord)
	sdk.Tool("case_verify", "Check each piece of evidence against its file.", verify)
}

func main() {}

// A format writes a whole case.
type format struct {
	write func(*casefile.Case) ([]byte, error)
	// records says that it needs each item's Record.
	records bool
}

// formats is filled by each format's file.
var formats = map[string]format{}

func export(a exportArgs) (sdk.Text, error) {
	f, known := formats[a.Format]
	if !known {
		return nil,
			sdk.Errorf(sdk.Invalid, "there is no format %q; the formats are html, md, csv, jsonl and stix", a.Format)
	}
	c, err := casefile.Load(sdk.CaseRequest{Case: a.Case, Owner: a.Owner, Records: f.records})
	if err != nil {
		return nil, err
	}
	return f.write(c)
}
