package installed

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"cordon/e2e/harness"
	"cordon/e2e/hostile"
)

func TestAPushedModuleIsAddedByTagOrDigest(t *testing.T) {
	s := newShipper(t, "")
	binary := answering(hostile.Cordon, "greet", "shipped")
	digest := s.push("team/greeter:1.0", binary)
	assert.Equal(t, digest, s.push("team/greeter", binary), "the same module has the same digest")
	for _, suffix := range []string{":1.0", "", "@" + digest} {
		consent := s.ok("module", "add", s.ref("team/greeter"+suffix), "--unsigned", "--yes", "--replace")
		assert.Regexp(t, "signed by +NOT CHECKED", consent)
		listing := s.ok("module", "list")
		assert.Contains(t, listing, "greeter (installed)")
		assert.Contains(t, listing, s.ref("team/greeter"+suffix))
		assert.Regexp(t, "manifest +"+digest+"\n +signed by +NOT CHECKED", listing)
	}
	assert.Contains(t, s.ok("module", "list", "--json"), digest)
	assert.NotContains(t, s.ok("capabilities", "--json"), s.host)
	assert.Contains(t, s.fail("module", "add", s.ref("team/greeter:2"), "--unsigned"), "not found")
	assert.Contains(t, s.fail("module", "push", s.file("m", binary), s.ref("team/greeter@"+digest)), "needs a tag")

	s.handle(func(http.ResponseWriter, *http.Request, http.Handler) { assert.Fail(t, "the registry was reached") })
	assert.Equal(t, "shipped", s.serve().OK("greet", nil))
	assert.Contains(t, s.fail("module", "push", s.file("notes", []byte("private")), s.ref("notes")), "is not pushed")
}

func TestTheServersPackagesLinkNoRegistryClient(t *testing.T) {
	cmd := exec.Command("go", "list", "-deps", "./runtime/...", "./hostfuncs/...")
	cmd.Dir = harness.Checkout(t)
	packages, err := cmd.Output()
	require.NoError(t, err)
	assert.Contains(t, string(packages), "cordon/runtime/server\n")
	assert.NotContains(t, string(packages), "oras.land")
}

func TestContentThatDoesNotMatchItsDigestIsRefused(t *testing.T) {
	s := newShipper(t, "")
	digest := s.push("greeter", answering(hostile.Cordon, "greet", "honest"))
	for from, to := range map[string]string{"honest": "forged", "1970": "1971"} {
		s.rewrite(from, to)
		assert.Contains(t, s.refused("greeter", "--unsigned"), "mismatched digest")
		assert.Contains(t, s.refused("greeter@"+digest, "--unsigned"), "mismatched digest")
	}
}

func tarOf(t *testing.T, name string, content []byte) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	require.NoError(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
	_, err := w.Write(content)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return archive.Bytes()
}

func gzipOf(t *testing.T, content []byte) []byte {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write(content)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return zipped.Bytes()
}

func TestHyperMCPsArtifactsAndImagesAreAdded(t *testing.T) {
	s := newShipper(t, "")
	plugin := func(text string) []byte { return answering(hostile.Extism, "greet", text) }
	publish := func(repository string, m manifest, layerType string, layer []byte) ocispec.Descriptor {
		m.Layers = []ocispec.Descriptor{s.blob(repository, layerType, layer)}
		return s.publish(repository, m)
	}
	image := manifest{MediaType: ocispec.MediaTypeImageManifest}
	artifact := manifest{MediaType: image.MediaType, ArtifactType: "application/vnd.hyper-mcp.plugin.v2"}
	docker := manifest{MediaType: "application/vnd.docker.distribution.manifest.v2+json"}
	publish("artifact", artifact, "application/wasm", plugin("artifact"))
	publish("tar", image, ocispec.MediaTypeImageLayer, tarOf(t, "/plugin.wasm", plugin("tar")))
	publish("docker", docker, "application/vnd.docker.image.rootfs.diff.tar.gzip",
		gzipOf(t, tarOf(t, "./plugin.wasm", plugin("docker"))))
	index := manifest{MediaType: ocispec.MediaTypeImageIndex}
	for _, variant := range [][2]string{{"arm64", "other"}, {"amd64", "index"}} {
		layer := gzipOf(t, tarOf(t, "plugin.wasm", plugin(variant[1])))
		entry := publish("index", image, ocispec.MediaTypeImageLayerGzip, layer)
		entry.Platform = &ocispec.Platform{OS: "linux", Architecture: variant[0]}
		index.Manifests = append(index.Manifests, entry)
	}
	indexDigest := s.publish("index", index).Digest.String()

	for _, name := range []string{"artifact", "tar", "docker", "index"} {
		s.ok("module", "add", s.ref(name), "--unsigned", "--yes")
		assert.Equal(t, name, strings.TrimSpace(s.ok("call", "greet")))
		s.ok("module", "remove", name)
	}
	key := s.newKey()
	s.sign("sign", key, "index", index.Manifests[0].Digest.String(), newForm)
	assert.Contains(t, s.refused("index", "--key", key+".pub"), "no signatures found")
	s.sign("sign", key, "index", indexDigest, newForm)
	assert.Contains(t, s.ok("module", "add", s.ref("index"), "--key", key+".pub", "--yes"), indexDigest)
}

func TestRegistryCredentialsAreUsedAndNeverShown(t *testing.T) {
	const password = "correct-horse"
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	require.NoError(t, err)
	users := filepath.Join(harness.Tree(t, map[string]string{"users": "author:" + string(hash)}), "users")
	s := newShipper(t, fmt.Sprintf("auth: {htpasswd: {realm: test, path: %q}}", users))
	login := func(pair string) string {
		encoded := base64.StdEncoding.EncodeToString([]byte(pair))
		config := fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, s.host, encoded)
		harness.Write(t, filepath.Join(s.docker, "config.json"), config)
		return encoded
	}
	shown := s.refused("greeter", "--unsigned")
	assert.Contains(t, shown, "wants credentials")
	login("author:wrong")
	assert.Contains(t, s.refused("greeter", "--unsigned"), "401 Unauthorized")
	login(password)
	shown += s.refused("greeter", "--unsigned")
	assert.Contains(t, shown, "config.json is unreadable or damaged")
	shown += s.fail("module", "add", "oci://author:"+password+"@"+s.host+"/greeter", "--unsigned")

	encoded := login("author:" + password)
	key := s.newKey()
	s.sign("sign", key, "greeter", s.push("greeter", answering(hostile.Cordon, "greet", "text")), newForm)
	// The registry echoes the credentials: to Cordon when it asks for the tag, and to cosign when it asks for a digest.
	for path, want := range map[string]string{"latest": "400 Bad Request", "sha256": "[redacted]"} {
		s.handle(func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
			if !strings.Contains(r.URL.Path, path) || r.Header.Get("Authorization") == "" {
				registry.ServeHTTP(w, r)
				return
			}
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, `{"errors":[{"code":"DENIED","message":"%s %s"}]}`, password, encoded)
		})
		output := s.refused("greeter", "--key", key+".pub")
		assert.Contains(t, output, want)
		shown += output
	}
	s.intercept.Store(nil)
	shown += s.ok("module", "add", s.ref("greeter"), "--key", key+".pub", "--yes")
	shown += s.ok("module", "list", "--json") + s.ok("audit", "tail")
	assert.NotContains(t, shown, password)
	assert.NotContains(t, shown, encoded)
}

func TestReplacingMarksTheCapabilitiesThatAreNew(t *testing.T) {
	eachKind(t, func(t *testing.T, o *operator, kind hostile.Kind) {
		file := o.file("peek", answering(kind, "peek", "one", "files_hash"))
		assert.NotContains(t, o.ok("module", "add", file, "--yes", "--grant", "files.hash", "--replace"), "replaces")
		assert.Contains(t, o.ok("module", "list"), file)

		wider := o.file("peek", answering(kind, "peek", "two", "files_hash", "files_read"))
		consent := o.fail("module", "add", wider, "--replace")
		assert.Contains(t, consent, "\nNEW capabilities: files.read\n\nAdd peek")
		assert.Contains(t, o.add("peek", answering(kind, "peek", "three"), "--replace"), "It asks for nothing that")
	})
}
