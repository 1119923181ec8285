package link

import "unsafe"

//go:wasmimport cordon take
func take(into unsafe.Pointer)

//go:wasmimport cordon finish
func finish(result unsafe.Pointer, size, failed uint32)

// The linker drops each import that a module never reaches, so a module asks
// for just the capabilities that its code uses.

//go:wasmimport cordon files_list
func FilesList(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon files_read
func FilesRead(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon files_scan
func FilesScan(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon files_hash
func FilesHash(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon handle_close
func HandleClose(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon data_list
func DataList(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon data_read
func DataRead(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon data_scan
func DataScan(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon system_info
func SystemInfo(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon system_processes
func SystemProcesses(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon system_services
func SystemServices(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon system_listeners
func SystemListeners(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon system_defender
func SystemDefender(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon system_autoruns
func SystemAutoruns(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon system_events
func SystemEvents(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon net_resolve
func NetResolve(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon semgrep_scan
func SemgrepScan(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon workspace_checks
func WorkspaceChecks(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon vault_get
func VaultGet(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon vault_put
func VaultPut(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon audit_recent
func AuditRecent(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon policy_view
func PolicyView(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon page_continue
func PageContinue(request unsafe.Pointer, size uint32) int32

//go:wasmimport cordon page_finish
func PageFinish(request unsafe.Pointer, size uint32) int32
