package sdk

import (
	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
)

// Limits on one change to a case.
const (
	MaxCaseEntries    = abi.MaxCaseEntries
	MaxCaseEntryBytes = abi.MaxCaseEntryBytes
)

// Cases lists the calling agent's cases. It needs cases.read.
func Cases() (CaseList, error) { return link.Call[CaseList](link.CasesList, abi.Empty{}) }

// ReadCase returns a page of one of them. It needs cases.read.
func ReadCase(request CaseRequest) (CasePage, error) {
	return link.Call[CasePage](link.CasesRead, request)
}

// AddToCase appends entries to a case, all or none, and opens it if it is new. It needs cases.write.
func AddToCase(name string, entries []CaseEntry) (CaseChanged, error) {
	return link.Call[CaseChanged](link.CasesAdd, abi.CaseChange{Case: name, Entries: entries})
}
