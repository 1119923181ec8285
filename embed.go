// Package cordon holds the files of the source tree that the program also needs.
// It is here because embedding reaches only downwards. They are data: the host
// links none of the SDK.
package cordon

import "embed"

// SDK holds the packages that a module may import, at their paths in the checkout,
// so that an installed binary can start a new module without one or a network.
//
//go:embed LICENSE hostfuncs/abi/*.go modules/sdk
var SDK embed.FS

// OpenAPI describes the dashboard's read-only API, which serves it.
//
//go:embed docs/openapi.yaml
var OpenAPI string

// ExamplePolicy is what `cordon init` writes.
//
//go:embed policy.toml.example
var ExamplePolicy string
