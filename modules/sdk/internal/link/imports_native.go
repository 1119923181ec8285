//go:build !wasip1

package link

import "unsafe"

var pending []byte

func take(into unsafe.Pointer) { copy(unsafe.Slice((*byte)(into), len(pending)), pending) }

func finish(unsafe.Pointer, uint32, uint32) {}

func fake(name string, request unsafe.Pointer, size uint32) int32 {
	if Fake == nil {
		panic("sdk: " + name + " was called outside Cordon; in a test, call sdktest.New first")
	}
	var failed bool
	if pending, failed = Fake(name, unsafe.Slice((*byte)(request), size)); failed {
		return -int32(len(pending))
	}
	return int32(len(pending))
}

func FilesList(p unsafe.Pointer, n uint32) int32 { return fake("files_list", p, n) }

func FilesRead(p unsafe.Pointer, n uint32) int32 { return fake("files_read", p, n) }

func FilesScan(p unsafe.Pointer, n uint32) int32 { return fake("files_scan", p, n) }

func FilesHash(p unsafe.Pointer, n uint32) int32 { return fake("files_hash", p, n) }

func HandleClose(p unsafe.Pointer, n uint32) int32 { return fake("handle_close", p, n) }

func DataList(p unsafe.Pointer, n uint32) int32 { return fake("data_list", p, n) }

func DataRead(p unsafe.Pointer, n uint32) int32 { return fake("data_read", p, n) }

func DataScan(p unsafe.Pointer, n uint32) int32 { return fake("data_scan", p, n) }

func SystemInfo(p unsafe.Pointer, n uint32) int32 { return fake("system_info", p, n) }

func SystemProcesses(p unsafe.Pointer, n uint32) int32 { return fake("system_processes", p, n) }

func SystemServices(p unsafe.Pointer, n uint32) int32 { return fake("system_services", p, n) }

func SystemListeners(p unsafe.Pointer, n uint32) int32 { return fake("system_listeners", p, n) }

func SystemDefender(p unsafe.Pointer, n uint32) int32 { return fake("system_defender", p, n) }

func SystemAutoruns(p unsafe.Pointer, n uint32) int32 { return fake("system_autoruns", p, n) }

func SystemEvents(p unsafe.Pointer, n uint32) int32 { return fake("system_events", p, n) }

func NetResolve(p unsafe.Pointer, n uint32) int32 { return fake("net_resolve", p, n) }

func SemgrepScan(p unsafe.Pointer, n uint32) int32 { return fake("semgrep_scan", p, n) }

func WorkspaceChecks(p unsafe.Pointer, n uint32) int32 { return fake("workspace_checks", p, n) }

func VaultGet(p unsafe.Pointer, n uint32) int32 { return fake("vault_get", p, n) }

func VaultPut(p unsafe.Pointer, n uint32) int32 { return fake("vault_put", p, n) }

func AuditRecent(p unsafe.Pointer, n uint32) int32 { return fake("audit_recent", p, n) }

func PolicyView(p unsafe.Pointer, n uint32) int32 { return fake("policy_view", p, n) }

func PageContinue(p unsafe.Pointer, n uint32) int32 { return fake("page_continue", p, n) }

func PageFinish(p unsafe.Pointer, n uint32) int32 { return fake("page_finish", p, n) }
