package oci

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote/auth"

	"cordon/runtime/wasm"
)

// A mock is a registry that checks nothing, so that it can hold what a real one would refuse.
type mock map[string][]byte

func (m mock) add(mediaType string, blob []byte) ocispec.Descriptor {
	descriptor := content.NewDescriptorFromBytes(mediaType, blob)
	m[descriptor.Digest.String()] = blob
	return descriptor
}

func (m mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	blob := m[path.Base(r.URL.Path)]
	w.Header().Set("Content-Type", ocispec.MediaTypeImageManifest)
	w.Header().Set("Content-Length", strconv.Itoa(len(blob)))
	w.Header().Set("Docker-Content-Digest", content.NewDescriptorFromBytes("", blob).Digest.String())
	_, _ = w.Write(blob)
}

func pullFrom(t *testing.T, registry http.Handler) (string, error) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry)
	defer server.Close()
	repository, err := Open(t.Context(), Scheme+server.Listener.Addr().String()+"/module")
	require.NoError(t, err)
	binary, _, err := repository.Pull(t.Context(), Signer{unsigned: true})
	return string(binary), err
}

func encode(t *testing.T, d document) []byte {
	text, err := json.Marshal(d)
	require.NoError(t, err)
	return text
}

// tarOf returns an archive whose entries are "name=content", or "name>target" for a link.
func tarOf(t *testing.T, entries ...string) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, entry := range entries {
		name, text, _ := strings.Cut(entry, "=")
		header := &tar.Header{Name: name, Size: int64(len(text))}
		if link, target, ok := strings.Cut(entry, ">"); ok {
			header = &tar.Header{Name: link, Typeflag: tar.TypeSymlink, Linkname: target}
		}
		require.NoError(t, w.WriteHeader(header))
		_, err := w.Write([]byte(text))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return archive.Bytes()
}

// bomb returns a gzip stream of a start, and then some MiB of zeros.
func bomb(t *testing.T, start []byte, mebibytes int) []byte {
	zip := func(plain []byte) []byte {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		_, err := w.Write(plain)
		require.NoError(t, err)
		require.NoError(t, w.Close())
		return zipped.Bytes()
	}
	return append(zip(start), bytes.Repeat(zip(make([]byte, 1<<20)), mebibytes)...)
}

func TestLayersAreAppliedInOrderAndWithinBounds(t *testing.T) {
	var header bytes.Buffer
	require.NoError(t, tar.NewWriter(&header).WriteHeader(&tar.Header{Name: "filler", Size: 300 << 20}))
	filler := bomb(t, header.Bytes(), 301)
	old, bare := tarOf(t, "plugin.wasm=old"), []byte(wasmMagic+"bare")
	for name, c := range map[string]struct {
		layers        [][]byte
		want, refusal string
	}{
		"the upper layer wins": {layers: [][]byte{old, tarOf(t, "a=b", "./plugin.wasm=new")}, want: "new"},
		"a later file":         {layers: [][]byte{old, tarOf(t, "lib/plugin.wasm=other")}, want: "old"},
		"a README beside it":   {layers: [][]byte{[]byte("# Hello"), bare, {}}, want: string(bare)},
		"a whiteout":           {layers: [][]byte{old, tarOf(t, ".wh.plugin.wasm=")}, refusal: "no /plugin.wasm"},
		"an opaque root":       {layers: [][]byte{old, tarOf(t, "plugin.wasm=new", ".wh..wh..opq=")}, want: "new"},
		"no layers":            {refusal: "no /plugin.wasm"},
		"two modules":          {layers: [][]byte{bare, bare}, refusal: "a second module"},
		"two entries":          {layers: [][]byte{tarOf(t, "plugin.wasm=a", "/plugin.wasm=b")}, refusal: "not one"},
		"a link":               {layers: [][]byte{tarOf(t, "plugin.wasm>other")}, refusal: "not one regular"},
		"zstd":                 {layers: [][]byte{old, []byte(zstdMagic)}, refusal: "zstd"},
		"a cut tar":            {layers: [][]byte{old[:514]}, refusal: "unexpected EOF"},
		"a cut gzip":           {layers: [][]byte{old, bomb(t, old, 0)[:30]}, refusal: "unexpected EOF"},
		"too many layers":      {layers: slices.Repeat([][]byte{old}, maxLayers+1), refusal: "more than 64 layers"},
		"a large module":       {layers: [][]byte{bomb(t, bare, wasm.MaxBytes>>20)}, refusal: "larger than 64 MiB"},
		"large together":       {layers: [][]byte{old, filler, filler}, refusal: "layer 3: the layers unpack to more"},
	} {
		t.Run(name, func(t *testing.T) {
			registry := mock{}
			var manifest document
			for _, layer := range c.layers {
				manifest.Layers = append(manifest.Layers, registry.add("application/octet-stream", layer))
			}
			registry["latest"] = encode(t, manifest)
			got, err := pullFrom(t, registry)
			assert.Equal(t, c.want, got)
			if c.refusal != "" {
				assert.ErrorContains(t, err, c.refusal)
			}
		})
	}
}

func TestABadManifestIsRefused(t *testing.T) {
	registry := mock{}
	sized := func(sizes ...int64) (descriptors []ocispec.Descriptor) {
		for _, size := range sizes {
			descriptors = append(descriptors, ocispec.Descriptor{Digest: "md5:../..", Size: size})
		}
		return descriptors
	}
	inner := registry.add(ocispec.MediaTypeImageManifest, encode(t, document{Manifests: sized(1)}))
	for _, c := range []struct {
		manifest []byte
		refusal  string
	}{
		{[]byte("<html>"), "manifest is damaged"},
		{make([]byte, maxManifestBytes+1), "size exceeds limit"},
		{encode(t, document{Manifests: sized(maxManifestBytes + 1)}), "larger than 4 MiB"},
		{encode(t, document{Manifests: sized(1, 1)}), "2 images, and none for"},
		{encode(t, document{Manifests: []ocispec.Descriptor{inner}}), "holds another index"},
		{encode(t, document{Layers: sized(100<<20, 100<<20)}), "not within 128 MiB"},
		{encode(t, document{Layers: sized(-1<<40, 1<<40)}), "not within 128 MiB"},
		{encode(t, document{Layers: sized(1)}), `"md5:../..": invalid`},
	} {
		registry["latest"] = c.manifest
		_, err := pullFrom(t, registry)
		assert.ErrorContains(t, err, c.refusal)
	}
}

func TestTheSameImageIsChosenOnEveryMachine(t *testing.T) {
	for platforms, want := range map[string]string{
		"wasip1/wasm windows/amd64 linux/amd64": "linux/amd64",
		"linux/arm64 wasip1/wasm":               "wasip1/wasm",
		"unknown/unknown linux/arm64":           "linux/arm64",
	} {
		var index []ocispec.Descriptor
		for platform := range strings.FieldsSeq(platforms) {
			system, architecture, _ := strings.Cut(platform, "/")
			entry := ocispec.Descriptor{Platform: &ocispec.Platform{OS: system, Architecture: architecture}}
			index = append(index, entry)
		}
		chosen, err := choose(index)
		require.NoError(t, err)
		assert.Equal(t, want, chosen.Platform.OS+"/"+chosen.Platform.Architecture)
	}
}

func TestAnAnonymousPullFollowsATokenChallengeAndARedirect(t *testing.T) {
	registry := mock{}
	registry["latest"] = encode(t, document{Layers: []ocispec.Descriptor{registry.add(wasmType, []byte(wasmMagic))}})
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		registry.ServeHTTP(w, r)
	}))
	defer storage.Close()
	front := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token":
			fmt.Fprint(w, `{"token":"for-anyone"}`)
		case r.Header.Get("Authorization") != "Bearer for-anyone":
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			http.Redirect(w, r, storage.URL+r.URL.Path+"?signature=private", http.StatusTemporaryRedirect)
		}
	})
	got, err := pullFrom(t, front)
	require.NoError(t, err)
	assert.Equal(t, wasmMagic, got)

	storage.Close()
	_, err = pullFrom(t, front)
	require.ErrorContains(t, err, "a request to the registry failed")
	assert.NotContains(t, err.Error(), "private")
}

// A nowhere answers every request itself.
type nowhere struct{}

func (nowhere) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func TestPlainHTTPIsForLoopbackOnly(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	for host, local := range map[string]bool{
		"localhost:5000": true, "127.0.0.1:5000": true, "[::1]:5000": true,
		"registry.example": false, "localhost.example": false, "127.0.0.1.example": false, "192.0.2.1:5000": false,
	} {
		repository, err := Open(t.Context(), Scheme+host+"/module")
		require.NoError(t, err)
		assert.Equal(t, local, repository.remote.PlainHTTP, host)
		guard := repository.remote.Client.(*auth.Client).Client.Transport.(tlsGuard)
		guard.next = nowhere{}
		for target, allowed := range map[string]bool{
			"https://storage.example/": true, "http://storage.example/": false, "http://127.0.0.1:5001/": local,
		} {
			response, err := guard.RoundTrip(httptest.NewRequest(http.MethodGet, target, nil))
			assert.Equal(t, allowed, err == nil, "%s to %s", host, target)
			if err == nil {
				response.Body.Close()
			}
		}
	}
}
