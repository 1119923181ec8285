package oci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
)

const (
	maxManifestBytes = 4 << 20
	maxLayers        = 64
	// maxLayerBytes bounds all the layers together, as they are downloaded.
	maxLayerBytes = 128 << 20
)

// A document is a manifest, which has layers, or an index, which has manifests. Docker's forms have the same fields.
type document struct {
	Layers    []ocispec.Descriptor `json:"layers"`
	Manifests []ocispec.Descriptor `json:"manifests"`
}

// Pull returns the module that the reference names, and the digest of its manifest or index.
//
// A tag is looked up once. The signature is checked on the digest of that answer, and all else is fetched by digests
// that lead from it, so a tag that moves meanwhile changes nothing. Nothing is parsed before the signature holds.
func (r *Repository) Pull(ctx context.Context, signer Signer) (binary []byte, digest string, err error) {
	ctx, cancel := context.WithTimeout(ctx, transferTime)
	defer cancel()
	limit := oras.FetchBytesOptions{MaxBytes: maxManifestBytes}
	top, text, err := oras.FetchBytes(ctx, r.remote, r.remote.Reference.Reference, limit)
	if err != nil {
		return nil, "", r.explain(err)
	}
	digest = top.Digest.String()
	if err := r.verify(ctx, signer, digest); err != nil {
		return nil, "", r.explain(err)
	}
	layers, err := r.layers(ctx, text)
	if err != nil {
		return nil, "", r.explain(err)
	}
	binary, err = r.module(ctx, layers)
	if err != nil {
		return nil, "", r.explain(err)
	}
	return binary, digest, nil
}

// layers returns the layers of a manifest, or of the manifest that is chosen from an index.
func (r *Repository) layers(ctx context.Context, text []byte) ([]ocispec.Descriptor, error) {
	var top, manifest document
	if err := json.Unmarshal(text, &top); err != nil {
		return nil, fmt.Errorf("its manifest is damaged: %w", err)
	}
	if len(top.Manifests) == 0 {
		return top.Layers, nil
	}
	chosen, err := choose(top.Manifests)
	if err != nil {
		return nil, err
	}
	if chosen.Size > maxManifestBytes {
		return nil, fmt.Errorf("its manifest is larger than %d MiB", maxManifestBytes>>20)
	}
	text, err = r.fetch(ctx, chosen)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &manifest); err != nil {
		return nil, fmt.Errorf("its manifest is damaged: %w", err)
	}
	if len(manifest.Manifests) > 0 {
		return nil, errors.New("its index holds another index\nhint: name one manifest by its digest")
	}
	return manifest.Layers, nil
}

// choose picks from an index alike on every machine: linux/amd64 as hyper-mcp does, else wasm, else the only image.
func choose(manifests []ocispec.Descriptor) (ocispec.Descriptor, error) {
	isLinuxAMD64 := func(d ocispec.Descriptor) bool {
		return d.Platform != nil && d.Platform.OS == "linux" && d.Platform.Architecture == "amd64"
	}
	isWasm := func(d ocispec.Descriptor) bool { return d.Platform != nil && d.Platform.Architecture == "wasm" }
	isAttestation := func(d ocispec.Descriptor) bool { return d.Platform != nil && d.Platform.OS == "unknown" }

	images := slices.DeleteFunc(manifests, isAttestation)
	if i := slices.IndexFunc(images, isLinuxAMD64); i >= 0 {
		return images[i], nil
	}
	if i := slices.IndexFunc(images, isWasm); i >= 0 {
		return images[i], nil
	}
	if len(images) == 1 {
		return images[0], nil
	}
	return ocispec.Descriptor{}, fmt.Errorf("its index has %d images, and none for linux/amd64 or wasm\n"+
		"hint: name one manifest by its digest", len(images))
}

// module downloads the layers, and returns the module that they leave when they are applied in order.
func (r *Repository) module(ctx context.Context, layers []ocispec.Descriptor) ([]byte, error) {
	if len(layers) > maxLayers {
		return nil, fmt.Errorf("it has more than %d layers", maxLayers)
	}
	room := int64(maxLayerBytes)
	for _, layer := range layers {
		if layer.Size < 0 || layer.Size > room {
			return nil, fmt.Errorf("its layers are not within %d MiB", maxLayerBytes>>20)
		}
		room -= layer.Size
	}
	var unpacked image
	for i, layer := range layers {
		blob, err := r.fetch(ctx, layer)
		if err == nil {
			err = unpacked.apply(blob)
		}
		if err != nil {
			return nil, fmt.Errorf("layer %d: %w", i+1, err)
		}
	}
	if unpacked.module == nil {
		return nil, errors.New("it has no layer that is WebAssembly, and no /" + moduleFile)
	}
	return unpacked.module, nil
}

// fetch returns content only if it has the size and digest that its descriptor states.
func (r *Repository) fetch(ctx context.Context, d ocispec.Descriptor) ([]byte, error) {
	if err := d.Digest.Validate(); err != nil {
		return nil, fmt.Errorf("%.80q: %w", d.Digest, err)
	}
	return content.FetchAll(ctx, r.remote, d)
}
