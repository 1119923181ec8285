package lockfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

func parsePythonLock(text []byte, g *guard) (File, error) { return parsePackageTables(text, g, false) }

// parseCargoLock reads Cargo.lock, where only the workspace's own crates have no source.
func parseCargoLock(text []byte, g *guard) (File, error) { return parsePackageTables(text, g, true) }

// parsePackageTables reads the [[package]] tables that Cargo, Poetry, uv and
// PDM all write. It streams, which gives line numbers and never builds the
// lists of file hashes that are most of the text.
func parsePackageTables(text []byte, g *guard, localByDefault bool) (File, error) {
	var (
		file   File
		parser unstable.Parser
		table  string
		lines  = lineCounter{text: text}
	)
	parser.Reset(validUTF8(text))
	lines.text = parser.Data()
	for g.allows(len(file.Packages)) && parser.NextExpression() {
		expression := parser.Expression()
		key, offset := dottedKey(expression)
		if expression.Kind != unstable.KeyValue {
			if table = key + "."; key == "package" {
				file.Packages = append(file.Packages, Package{Line: lines.at(offset), Local: localByDefault})
			}
			continue
		}
		if table == "" && key == "package" && expression.Value().Child() != nil {
			return File{}, unexpected(lines.at(offset), "a [[package]] table")
		}
		if len(file.Packages) == 0 {
			continue
		}
		p, value := &file.Packages[len(file.Packages)-1], expression.Value()
		switch table + key {
		case "package.name":
			p.Name, p.Line = string(value.Data), lines.at(offset)
		case "package.version":
			p.Version = string(value.Data)
		case "package.source.type":
			p.Local = string(value.Data) == "directory"
		case "package.source":
			p.Local = false
			if source := value.Child(); source != nil && source.Kind == unstable.KeyValue {
				kind, _ := dottedKey(source)
				p.Local = kind == "editable" || kind == "virtual" || kind == "directory"
			}
		}
	}
	return file, tomlError(&parser, &lines)
}

// tomlError adds the line to the parser's error, if it has one.
func tomlError(parser *unstable.Parser, lines *lineCounter) error {
	if syntax := (*unstable.ParserError)(nil); errors.As(parser.Error(), &syntax) {
		return fmt.Errorf("not valid TOML at line %d: %w", lines.at(int(parser.Range(syntax.Highlight).Offset)), syntax)
	}
	return parser.Error()
}

func dottedKey(n *unstable.Node) (key string, offset int) {
	var parts []string
	for part := n.Key(); part.Next(); {
		parts, offset = append(parts, string(part.Node().Data)), int(part.Node().Raw.Offset)
	}
	return strings.Join(parts, "."), offset
}
