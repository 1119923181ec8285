// Command workspace is the module of source-free mode. It sees the names in a
// workspace and returns counts. The host releases nothing else, whatever this
// module does.
package main

import (
	"cordon/modules/sdk"
)

func init() {
	sdk.Tool(sdk.ProjectStatusTool, sdk.ProjectStatusHelp, projectStatus)
	sdk.Tool(sdk.SecurityContractTool, sdk.SecurityContractHelp, securityContract)
	sdk.Warm[sdk.Checks]()
}

func projectStatus(struct{}) (sdk.ProjectStatus, error) {
	checks, err := sdk.WorkspaceChecks()
	if err != nil {
		return sdk.ProjectStatus{}, err
	}
	var (
		files counter
		links int
	)
	// In this mode the host has already left out dot, build and cache folders.
	_, err = sdk.Walk(sdk.Selection{NamesOnly: true}, func(e sdk.Entry) bool {
		switch e.Kind {
		case sdk.KindFile:
			files.add(e.Path)
		case sdk.KindLink:
			links++
		}
		return true
	})
	return sdk.NewProjectStatus(files.FileCounts, links, checks), err
}

func securityContract(struct{}) (sdk.SecurityContract, error) { return sdk.NewSecurityContract(), nil }

func main() {}
