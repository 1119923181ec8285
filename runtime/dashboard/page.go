package dashboard

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"strings"
)

var (
	//go:embed page/index.html
	markup string
	//go:embed page/styles page/lib page/views page/third_party/*/*.js
	assets embed.FS
)

// assemblePage returns the page, and the content security policy that allows just
// its parts. They are inline, so that nothing is served without the token. The
// scripts in lib share one scope and run first; each view is a module of its own.
func assemblePage() (page, contentPolicy string) {
	styles, styleHashes := inline("page/styles/*.css", "<style>", "</style>")
	vendored, vendoredHashes := inline("page/third_party/*/*.js", "<script>", "</script>")
	lib, libHashes := inline("page/lib/*.js", "<script>", "</script>")
	views, viewHashes := inline("page/views/*.js", `<script type="module">`, "</script>")
	page = strings.NewReplacer("<style></style>", styles, "<script></script>", vendored+lib+views).Replace(markup)
	return page, fmt.Sprintf("default-src 'none'; style-src%s; script-src%s; connect-src 'self'; img-src data:; "+
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "+
		"require-trusted-types-for 'script'; trusted-types 'none'", styleHashes, vendoredHashes+libHashes+viewHashes)
}

// inline puts each matching file, in order of name, between two tags, and lists their hashes.
func inline(pattern, startTag, endTag string) (elements, hashes string) {
	names, _ := fs.Glob(assets, pattern) // The patterns are well formed, and embedded files can be read.
	for _, name := range names {
		content, _ := assets.ReadFile(name)
		// A browser hashes the text with CRLF turned to LF.
		text := strings.ReplaceAll(string(content), "\r\n", "\n")
		sum := sha256.Sum256([]byte(text))
		elements += startTag + text + endTag
		hashes += " 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return elements, hashes
}
