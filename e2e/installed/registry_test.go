package installed

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"

	"cordon/e2e/harness"
)

// A shipper is an operator with a real registry of its own, which it reaches through a proxy.
type shipper struct {
	*operator
	// host is the proxy's address, and backend the registry's.
	host, backend string
	docker        string
	// intercept, if set, handles the proxy's requests.
	intercept atomic.Pointer[interceptor]
}

type interceptor func(w http.ResponseWriter, r *http.Request, registry http.Handler)

// newShipper starts a registry, with some more lines of configuration. The test fails if anything tries to leave
// the machine, as cosign would to reach Sigstore.
func newShipper(t *testing.T, config string) *shipper {
	t.Parallel()
	s := &shipper{operator: newOperator(t), backend: startRegistry(t, config), docker: t.TempDir()}
	registry := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.backend})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := s.intercept.Load(); intercept != nil {
			(*intercept)(w, r, registry)
			return
		}
		registry.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	s.host = proxy.Listener.Addr().String()
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Fail(t, "a request tried to leave the machine", "%s %s", r.Host, r.URL)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(outside.Close)
	s.env = []string{
		"HOME=" + t.TempDir(), "DOCKER_CONFIG=" + s.docker, "COSIGN_PASSWORD=",
		"HTTPS_PROXY=" + outside.URL, "HTTP_PROXY=" + outside.URL, "TUF_MIRROR=" + outside.URL,
		"NO_PROXY=", "no_proxy=",
	}
	return s
}

func startRegistry(t *testing.T, config string) (address string) {
	file := filepath.Join(t.TempDir(), "config.yml")
	harness.Write(t, file, "version: 0.1\nstorage: {inmemory: {}}\nhttp: {addr: '127.0.0.1:0'}\n"+config)
	cmd := exec.Command(harness.Need(t, "docker-registry"), "serve", file)
	log, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	listening := regexp.MustCompile(`listening on ([\d.:]+)`)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return match[1]
		}
	}
	t.Fatal("the registry did not start")
	return ""
}

func (s *shipper) handle(intercept interceptor) { s.intercept.Store(&intercept) }

func (s *shipper) ref(name string) string { return "oci://" + s.host + "/" + name }

// push uploads a module with cordon, and returns its manifest's digest.
func (s *shipper) push(name string, binary []byte) string {
	output := s.ok("module", "push", s.file("module", binary), s.ref(name))
	return strings.TrimSpace(output[strings.LastIndex(output, "@")+1:])
}

func (s *shipper) cosign(args ...string) { run(s.t, "", s.env, harness.Need(s.t, "cosign"), args...) }

// newKey returns the path of a key pair, less its ".key" or ".pub".
func (s *shipper) newKey() string {
	pair := filepath.Join(s.t.TempDir(), "cosign")
	s.cosign("generate-key-pair", "--output-key-prefix", pair)
	return pair
}

// The flags that choose a form of signature.
const oldForm, newForm = "--new-bundle-format=false", "--new-bundle-format=true"

// sign runs cosign's verb, sign or attest, with no public service.
func (s *shipper) sign(verb, pair, repository, digest string, more ...string) {
	args := []string{verb, "--yes", "--key", pair + ".key", "--use-signing-config=false", "--tlog-upload=false"}
	s.cosign(append(append(args, more...), s.host+"/"+repository+"@"+digest)...)
}

// repository reaches the registry directly, as another publisher's tools would.
func (s *shipper) repository(name string) *remote.Repository {
	repository, err := remote.NewRepository(s.backend + "/" + name)
	require.NoError(s.t, err)
	repository.PlainHTTP = true
	return repository
}

func (s *shipper) blob(repository, mediaType string, content []byte) ocispec.Descriptor {
	descriptor, err := oras.PushBytes(s.t.Context(), s.repository(repository), mediaType, content)
	require.NoError(s.t, err)
	return descriptor
}

// A manifest has the fields of a manifest and of an index.
type manifest struct {
	SchemaVersion int                  `json:"schemaVersion"`
	MediaType     string               `json:"mediaType"`
	ArtifactType  string               `json:"artifactType,omitempty"`
	Config        ocispec.Descriptor   `json:"config,omitzero"`
	Layers        []ocispec.Descriptor `json:"layers,omitempty"`
	Manifests     []ocispec.Descriptor `json:"manifests,omitempty"`
}

// publish uploads a manifest as "latest".
func (s *shipper) publish(repository string, m manifest) ocispec.Descriptor {
	m.SchemaVersion = 2
	if m.Manifests == nil {
		m.Config = s.blob(repository, ocispec.MediaTypeImageConfig, []byte("{}"))
	}
	text, err := json.Marshal(m)
	require.NoError(s.t, err)
	descriptor, err := oras.TagBytes(s.t.Context(), s.repository(repository), m.MediaType, text, "latest")
	require.NoError(s.t, err)
	return descriptor
}

// rewrite changes the bodies that the registry sends, and leaves their headers.
func (s *shipper) rewrite(from, to string) {
	s.handle(func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		answer := httptest.NewRecorder()
		registry.ServeHTTP(answer, r)
		for name, values := range answer.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(answer.Code)
		_, _ = w.Write(bytes.ReplaceAll(answer.Body.Bytes(), []byte(from), []byte(to)))
	})
}

// refused adds a reference that must not be installed, and returns the error.
func (s *shipper) refused(name string, flags ...string) string {
	s.t.Helper()
	output := s.fail(append([]string{"module", "add", s.ref(name), "--yes"}, flags...)...)
	assert.Empty(s.t, s.installed())
	return output
}
