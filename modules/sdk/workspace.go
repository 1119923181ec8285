package sdk

import (
	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
)

// The two tools of source-free mode, and their descriptions.
const (
	ProjectStatusTool    = abi.ProjectStatusTool
	ProjectStatusHelp    = abi.ProjectStatusHelp
	SecurityContractTool = abi.SecurityContractTool
	SecurityContractHelp = abi.SecurityContractHelp
)

// NewProjectStatus fills in the fixed strings, which the host insists on.
func NewProjectStatus(files FileCounts, links int, checks Checks) ProjectStatus {
	return abi.NewProjectStatus(files, links, checks)
}

// NewSecurityContract returns the only contract that the host releases.
func NewSecurityContract() SecurityContract { return abi.NewSecurityContract() }

// WorkspaceChecks returns the outcomes that a person recorded for the
// workspace. It needs workspace.checks.
func WorkspaceChecks() (Checks, error) {
	return link.Call[Checks](link.WorkspaceChecks, abi.Empty{})
}
