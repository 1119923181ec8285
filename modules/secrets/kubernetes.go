package main

import (
	"encoding/base64"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"cordon/modules/internal/yamltree"
	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
	"cordon/modules/secrets/detect"
)

const secretKindPattern = `kind"?: *["']?Secret`

// publicEntry matches the keys of a Secret that usually hold no secret.
var publicEntry = regexp.MustCompile(`(?i)(user|name|host|port|region|database|\.crt|\.pub)$`)

func isSecretKind(line string) bool {
	return strings.Contains(line, "kind") && strings.Contains(line, "Secret")
}

// kubernetesSecrets reports the values in Secret objects. Base64 hides them from the other rules, and from nobody else.
func (s *search) kubernetesSecrets() {
	if len(s.manifests) == 0 {
		return
	}
	type place struct {
		path string
		line int
	}
	reported := map[place]bool{}
	for _, f := range s.found {
		reported[place{f.Path, f.Line}] = true
	}
	for _, file := range slices.Sorted(maps.Keys(s.manifests)) {
		if extension := strings.ToLower(path.Ext(file)); extension != ".yaml" && extension != ".yml" && extension != ".json" {
			continue
		}
		text, err := sdk.ReadText(file, 16<<20)
		if err != nil {
			s.result.Unreadable(file, err)
		}
		for document := range yamltree.Documents(text) { // a template fails to parse, and its lines have been searched
			if sdk.TimeIsShort() {
				s.stopped.TimedOut = true
				return
			}
			for _, f := range secretValues(document) {
				if f.Path = file; !reported[place{file, f.Line}] && len(s.found) < maxFindings {
					s.found = append(s.found, f)
				}
			}
		}
	}
}

func secretValues(object yamltree.Node) (found []finding.Finding) {
	for item := range object.Get("items").Items() {
		found = append(found, secretValues(item)...)
	}
	if object.Get("kind").Text() != "Secret" {
		return found
	}
	for _, section := range []string{"data", "stringData"} {
		for name, node := range object.Get(section).Members() {
			value := node.Text()
			if plain, err := base64.StdEncoding.DecodeString(value); err == nil && section == "data" {
				value = string(plain)
			}
			// An entry may be a whole file, such as .dockerconfigjson, whose braces make no placeholder.
			isFilled := len(value) > 100 && !strings.HasPrefix(value, "ENC[") || !detect.IsPlaceholder(value)
			if isFilled && !publicEntry.MatchString(name) {
				found = append(found, finding.Finding{
					Severity: finding.High, Rule: "kubernetes-secret", Confidence: finding.MediumConfidence,
					Line: node.Line, Snippet: detect.SafeName(name) + "=" + detect.Mask(value),
				})
			}
		}
	}
	return found
}
