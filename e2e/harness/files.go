package harness

import (
	"testing"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
	"cordon/modules/sdk/sdktest"
)

// RealFiles returns a fake host whose file functions are the real ones, over
// root. A module's code then meets the real host without being built for Wasm.
func RealFiles(t testing.TB, root string) *sdktest.Host {
	host, handles := sdktest.New(), new(files.Handles)
	options := files.Options{Handles: handles, Archives: files.NewArchives(t.Context(), files.Options{}, t.TempDir())}
	t.Cleanup(func() { _, _ = handles.Close(), options.Archives.Close() })
	s := files.NewTree(files.Config{Roots: []string{root}}).Session(t.Context(), options)
	sdktest.Handle(host, "files_list", s.List)
	sdktest.Handle(host, "files_read", s.Read)
	sdktest.Handle(host, "files_scan", s.Scan)
	sdktest.Handle(host, "files_hash", s.Hash)
	sdktest.Handle(host, "handle_close",
		func(r abi.CloseRequest) (abi.Empty, error) { return abi.Empty{}, handles.Release(r.Handle) })
	return host
}
