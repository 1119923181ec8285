package semgrep

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

func script(kib int) string { return strings.Repeat("total = add(1);\n", kib*64) }

func TestBundlesAreToldFromAProjectsOwnScripts(t *testing.T) {
	const banner = "/*!\n * jQuery JavaScript Library\n */\n"
	for name, text := range map[string]string{
		"a.min.js": script(4), "main.CHUNK.js": script(4), "assets/vendor/a.js": script(4),
		"one-line.js": strings.Repeat("a(b);", 1000),
		"wrapped.js":  strings.Repeat(strings.Repeat("a(b);", 100)+"\n", 10),
		"mapped.js":   script(4) + "//# sourceMappingURL=mapped.js.map\n",
		"784.js":      "(self.webpackChunkapp = self.webpackChunkapp || []).push([[784], {\n" + script(4),
		"mode.js":     `ace.define("ace/mode/c",["require","exports","module"], function() {` + "\n" + script(4),
		"banner.js":   banner + script(64),
		"version.js":  "//     Backbone.js 1.4.0\n" + script(64),
		"umd.js":      script(64) + "if (define.amd) define(factory);\n",
		"huge.js":     script(600),
	} {
		assert.True(t, isBundle(name, []byte(text)), name)
	}
	for name, text := range map[string]string{
		"tiny.min.js": "eval(a)", "admin.js": script(4), "vendors.js": script(4), "large.js": script(200),
		"licensed.js": banner + script(20),
		"address.js":  "// Listens on 127.0.0.1 only.\n" + script(64),
		"image.js":    script(1) + "logo = load('" + strings.Repeat("QUJD", 5000) + "');\n",
		"mapper.js":   "//# sourceMappingURL= is what this writes.\n" + script(4),
	} {
		assert.False(t, isBundle(name, []byte(text)), name)
	}
}

func TestABundleIsScannedOnlyWhenItIsThePath(t *testing.T) {
	f := withStandIn(t, "pass")
	writeTree(t, f.root, map[string]string{
		"vendor/a.js": script(4), "vendor/b.min.js": script(4), "vendor/c.py": script(4),
	})
	for path, want := range map[string]abi.SemgrepResponse{
		"":                {Scanned: 2, Bundles: []string{"vendor/a.js", "vendor/b.min.js"}},
		"vendor":          {Scanned: 2, Bundles: []string{"vendor/b.min.js"}},
		"vendor/b.min.js": {Scanned: 1},
	} {
		response, err := f.try(newRunner(f.Config), abi.SemgrepRequest{Path: path, SkipBundles: true})
		require.NoError(t, err)
		assert.Equal(t, want, totals(response), path)
	}
	assert.Equal(t, 4, f.scan("").Scanned, "a module that does not ask would not name them")

	writeTree(t, f.root, map[string]string{"packed.js": strings.Repeat("a(b);", 1000)})
	response, err := f.try(newRunner(f.Config), abi.SemgrepRequest{Path: "packed.js", SkipBundles: true})
	require.NoError(t, err)
	assert.Equal(t, 1, response.Scanned)
}
