package main

import (
	"slices"
	"strings"

	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
)

// fewPackages is the most that a project may have, for its verdict to name those with no finding.
const fewPackages = 12

// noteInventory names a lock file's packages that have no finding, and says whether that means anything.
func (a *audit) noteInventory(file string, ecosystem osv.Ecosystem, o *outcome) {
	a.inventoried += len(o.packages)
	if a.inventoried > fewPackages {
		return
	}
	others := slices.DeleteFunc(o.pinned, func(pinned string) bool {
		name := ecosystem.Canonical(pinned[:strings.LastIndexByte(pinned, ' ')])
		isAbout := func(f osv.Finding) bool { return ecosystem.Canonical(f.Package.Name) == name }
		return slices.ContainsFunc(o.findings, isAbout)
	})
	if len(others) == 0 {
		return
	}
	outcome := ", with no known flaw"
	if a.index.Data(ecosystem).Advisories == 0 {
		outcome = ", which could not be checked"
	}
	names := sdk.Clip(strings.Join(others, ", "), sdk.VerdictRoom()/2) // the outcome must not be cut off
	a.inventory = append(a.inventory, sdk.Clip(file, 80)+" has "+names+outcome)
}

// tellOthers tells of the packages with no finding: the one that was asked for, or all of a small project.
func (a *audit) tellOthers(unaffected string, findings int) string {
	switch {
	case unaffected != "":
		return "No advisory that was read applies to " + unaffected
	case a.query.isForOne(), a.inventoried > fewPackages, a.inventory == nil:
		return ""
	}
	slices.Sort(a.inventory)
	opening := "Besides: "
	if findings == 0 {
		opening = "No package that could be checked is known to be vulnerable: "
	}
	return opening + sdk.Some(len(a.inventory), sdk.VerdictRoom(), func(i int) string { return a.inventory[i] })
}
