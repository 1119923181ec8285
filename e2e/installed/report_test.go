package installed

import "cordon/hostfuncs/abi"

// These are the JSON reports, as a reviewer's script would read them.
type (
	report struct {
		Modules []reportedModule
	}
	reportedModule struct {
		Name, Kind, Digest, Fault       string
		Tools, Imports, Settings, Notes []string
		Approval                        []string `json:"needs_approval"`
		Grants                          []grant
		CallSeconds                     int `json:"call_seconds"`
		MemoryMiB                       int `json:"memory_mib"`
	}
	grant struct {
		Capability       abi.Capability
		Functions, Scope []string
		Off              string
	}
	inspection struct {
		Kind, Digest, Refusal string
		Incomplete            bool
		Starts                bool `json:"start_function"`
		Tools                 []abi.Tool
		Grants                []grant `json:"asks_for"`
		Imports               map[string][]string
		Notes                 []string
	}
)
