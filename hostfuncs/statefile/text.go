package statefile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns r's text as UTF-8, without its mark, if it opens with a byte-order mark of
// UTF-8 or UTF-16, as Windows editors and shells write. Any other bytes pass unchanged.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }
