package hostfuncs

import (
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/system"
)

// Table is every host function.
var Table = []Func{
	{Name: "files_list", Capability: abi.FilesList, Handler: handle(filesList),
		Doc: "List names, kinds, sizes and times under the roots."},
	{Name: "files_read", Capability: abi.FilesRead, Handler: handle(filesRead),
		Doc: "Read part of a file under the roots, raw or as text."},
	{Name: "files_scan", Capability: abi.FilesRead, Handler: handle(filesScan),
		Doc: "Get the lines under the roots that a table accepts."},
	{Name: "files_hash", Capability: abi.FilesHash, Handler: handle(filesHash),
		Doc: "Get digests of a whole file under the roots, never its bytes."},
	{Name: "data_list", Capability: abi.DataRead, Handler: handle(dataList),
		Doc: "List a data set that policy names."},
	{Name: "data_read", Capability: abi.DataRead, Handler: handle(dataRead),
		Doc: "Read part of a file in a data set."},
	{Name: "data_scan", Capability: abi.DataRead, Handler: handle(dataScan),
		Doc: "Get the lines in a data set that a table accepts."},
	{Name: "system_info", Capability: abi.SystemInfo, Outside: true, Handler: handle(systemInfo),
		Doc: "Get the OS, user, state of the machine's defences, and exposed listeners."},
	{Name: "system_processes", Capability: abi.SystemProcesses, Outside: true, Handler: query(system.Config.Processes),
		Doc: "List processes, without environments, and without command lines unless policy allows."},
	{Name: "system_services", Capability: abi.SystemServices, Outside: true, Handler: query(system.Config.Services),
		Doc: "List services, without their arguments."},
	{Name: "system_listeners", Capability: abi.SystemListeners, Outside: true, Handler: query(system.Config.Listeners),
		Doc: "List TCP listeners and their owners."},
	{Name: "system_defender", Capability: abi.SystemDefender, Outside: true, Handler: query(system.Config.Defender),
		Doc: "Get the state of Microsoft Defender Antivirus."},
	{Name: "system_autoruns", Capability: abi.SystemAutoruns, Outside: true, Handler: query(system.Config.Autoruns),
		Doc: "List programs that start at boot, at logon or on a schedule, without their arguments."},
	// Not Outside: there are channels only on Windows, which has no second wall.
	{Name: "system_events", Capability: abi.SystemEvents, Handler: handle(systemEvents),
		Doc: "Read events from a Windows channel that policy allows, by id, provider and time."},
	{Name: "net_resolve", Capability: abi.NetResolve, Outside: true, Handler: handle(netResolve),
		Doc: "Get the addresses of a name on the allow list."},
	{Name: "semgrep_scan", Capability: abi.SemgrepScan, Handler: handle(semgrepScan), Outside: true,
		Doc: "Have the host run Semgrep on a path under the roots, and get the findings with their lines."},
	{Name: "workspace_checks", Capability: abi.WorkspaceChecks, Handler: handle(workspaceChecks),
		Doc: "Read the PASS, FAIL or UNKNOWN that a person recorded for lint, test and build."},
	{Name: "vault_get", Capability: abi.VaultRead, Handler: handle(vaultGet),
		Doc: "Get the current value of one of the calling agent's secrets."},
	{Name: "vault_put", Capability: abi.VaultWrite, Handler: handle(vaultPut),
		Doc: "Store a secret for the calling agent, keeping the earlier value for the operator."},
	{Name: "audit_recent", Capability: abi.AuditRead, Handler: handle(auditRecent),
		Doc: "Read the calling agent's newest audit records."},
	{Name: "policy_view", Capability: abi.PolicyRead, Handler: handle(policyView),
		Doc: "Read a fixed view of policy, without any module's settings."},
	{Name: "page_continue", Handler: handle(pageContinue),
		Doc: "See files as the first page of this call's result saw them."},
	{Name: "page_finish", Handler: handle(pageFinish),
		Doc: "Learn which of the files that this call read have changed, and say whether a page follows."},
	{Name: "handle_close", Handler: handle(handleClose),
		Doc: "Release one of this call's own files or walks."},
}
