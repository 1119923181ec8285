package inventory

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"cordon/runtime/policy"
)

// settingsOf returns the value of every key, as JSON. A plug-in's settings may
// be secrets, so only their names are given.
func settingsOf(p *policy.Policy) map[string]json.RawMessage {
	settings := map[string]json.RawMessage{}
	_ = p.EachKey(func(key policy.Key) error {
		value := key.Value.Interface()
		switch v := value.(type) {
		case map[string]string:
			value = slices.Sorted(maps.Keys(v))
		case string:
			value = portable(p, v)
		}
		settings[key.Name], _ = json.Marshal(value) // strings, numbers and lists of them always encode
		return nil
	})
	return settings
}

// portable writes a path in the state folder so that it reads the same on every machine.
func portable(p *policy.Policy, path string) string {
	if rest, inside := strings.CutPrefix(path, p.Home+string(filepath.Separator)); inside {
		return "$CORDON_HOME/" + filepath.ToSlash(rest)
	}
	return path
}
