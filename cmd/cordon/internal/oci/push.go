package oci

import (
	"context"
	"errors"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
)

const (
	artifactType = "application/vnd.cordon.module.v1"
	wasmType     = "application/wasm"
)

// Push uploads a module as an artifact of one layer, tags it, and returns the manifest's digest.
// The same module always has the same digest, so pushing it again keeps its signatures.
func (r *Repository) Push(ctx context.Context, binary []byte) (string, error) {
	if r.remote.Reference.ValidateReferenceAsTag() != nil {
		return "", errors.New("a push needs a tag, not a digest")
	}
	ctx, cancel := context.WithTimeout(ctx, transferTime)
	defer cancel()
	layer, err := oras.PushBytes(ctx, r.remote, wasmType, binary)
	if err != nil {
		return "", r.explain(err)
	}
	layer.Annotations = map[string]string{ocispec.AnnotationTitle: moduleFile}
	options := oras.PackManifestOptions{
		Layers:              []ocispec.Descriptor{layer},
		ManifestAnnotations: map[string]string{ocispec.AnnotationCreated: "1970-01-01T00:00:00Z"},
	}
	manifest, err := oras.PackManifest(ctx, r.remote, oras.PackManifestVersion1_1, artifactType, options)
	if err != nil {
		return "", r.explain(err)
	}
	if err := r.remote.Tag(ctx, manifest, r.remote.Reference.Reference); err != nil {
		return "", r.explain(err)
	}
	return manifest.Digest.String(), nil
}
