// Command generate writes rules.index from the rules beside it. Run it in package builtin's folder.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"cordon/modules/internal/sigma/compile"
)

func main() {
	index, err := indexOf("rules")
	if err == nil {
		err = os.WriteFile("rules.index", index, 0o644) //nolint:gosec // it is a source file
	}
	if err != nil {
		log.Fatal(err)
	}
}

// indexOf fails if any rule in the folder is refused.
func indexOf(folder string) ([]byte, error) {
	files, err := filepath.Glob(filepath.Join(folder, "*.yml"))
	if err != nil {
		return nil, err
	}
	var compiler compile.Compiler
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		compiler.Add(filepath.Base(file), text)
	}
	rules := compiler.Ruleset()
	if len(rules.Refused) > 0 {
		return nil, fmt.Errorf("refused: %q", rules.Refused)
	}
	var index bytes.Buffer
	err = rules.Write(&index)
	return index.Bytes(), err
}
