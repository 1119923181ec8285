// Package all lists the families of capabilities.
package all

import (
	"slices"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/cases"
	"cordon/hostfuncs/connect"
	"cordon/hostfuncs/data"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/introspect"
	"cordon/hostfuncs/parts"
	"cordon/hostfuncs/resolve"
	"cordon/hostfuncs/semgrep"
	"cordon/hostfuncs/system"
	"cordon/hostfuncs/vault"
	"cordon/hostfuncs/workspace"
)

// Table is everything that a module can do.
var Table = slices.Concat(
	files.Family, data.Family, system.Family, resolve.Family, connect.Family,
	semgrep.Family,
	workspace.Family, vault.Family, cases.Family, introspect.Family, parts.Family,
)

// Usual is the profile that serves every capability, and releases what modules say.
var Usual = &hostfuncs.Profile{
	Table:   Table,
	Begin:   func(*hostfuncs.Call) {},
	Release: func(_ *hostfuncs.Call, output []byte, failure error) ([]byte, error) { return output, failure },
	Explain: func(err error) string { return abi.AsError(err).Error() },
}
