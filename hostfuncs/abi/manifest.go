package abi

import "encoding/json"

// ManifestSection is the custom section of a .wasm that holds its Manifest.
const ManifestSection = "cordon.manifest"

// ManifestFormat is the version of the manifest and of the calling convention.
const ManifestFormat = 1

// Manifest describes a module's tools. It is the module's own claim: what the
// module can do is read from its imports.
type Manifest struct {
	Format int    `json:"format"`
	Tools  []Tool `json:"tools"`
	// Capabilities, if present, narrows the module's grant.
	Capabilities []Capability `json:"capabilities,omitempty"`
	// Prepares names the data sets that it turns into an index.
	Prepares []string `json:"prepares,omitempty"`
}

// Tool describes one tool.
type Tool struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Params      []Param `json:"params,omitempty"`
	// Alias is a second name. The tool answers to both, and outside Windows it is listed under this one.
	Alias string `json:"alias,omitempty"`

	// Schema is an Extism plug-in's own JSON Schema, which Params summarises, and
	// Open says that it admits other arguments too. No manifest can set them.
	Schema json.RawMessage `json:"-"`
	Open   bool            `json:"-"`
	// GivenSchema is Schema as the plug-in wrote it, before its top level was mended.
	GivenSchema json.RawMessage `json:"-"`
}

// Param is one argument. Arguments are flat scalars, because local models and
// their hosts stumble on anything else.
type Param struct {
	Name string `json:"name"`
	// Type is string, integer, number or boolean. An Extism plug-in's may also be
	// array, object, or empty for any.
	Type        string          `json:"type"`
	Description string          `json:"description,omitempty"`
	Enum        []string        `json:"enum,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	Required    bool            `json:"required,omitempty"`
	// Secret keeps the value out of what is shown to the operator.
	Secret bool `json:"secret,omitempty"`
	// Paging marks an argument that only chooses a page of the result.
	Paging bool `json:"paging,omitempty"`
}

// Call is a module's input. Its body holds the arguments, a JSON object.
type Call struct {
	Tool   string `json:"tool"`
	Limits Limits `json:"limits"`
	// Milliseconds is how long the module may work before it should wrap up.
	Milliseconds int64 `json:"ms"`
	// Cores is how many parts are worth running at once.
	Cores int `json:"cores,omitempty"`
	// Part says that the body is what the call's first instance gave to call_part.
	Part bool `json:"part,omitempty"`
	// Prepare, in place of Tool, names the data set to make an index of.
	Prepare string `json:"prepare,omitempty"`
	Payload
}

// Limits are the sizes that policy sets for one call.
type Limits struct {
	ResultBytes      int `json:"result_bytes"`
	MaxReadBytes     int `json:"max_read_bytes"`
	MaxSearchMatches int `json:"max_search_matches"`
}
