// Command hash is the module for hash_file. It cannot read a file's content.
package main

import "cordon/modules/sdk"

type args struct {
	Path      string `json:"path" help:"File to hash"`
	Algorithm string `json:"algorithm" enum:"sha256,md5,sha1,sha512,all" default:"sha256"`
}

func init() { sdk.Tool("hash_file", "Only for a checksum: SHA-256, MD5 or SHA-1.", hashFile) }

func hashFile(a args) (sdk.Digests, error) { return sdk.Hash(a.Path, a.Algorithm) }

func main() {}
