package configs

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// ConfigAcross is ConfigOf for groups that differ in their world. Each becomes a variant that holds what is its own.
// It returns nil if they are too many for one config.
func (s *Study) ConfigAcross(groups []*Group) []byte {
	if len(groups) == 1 {
		return s.ConfigOf(groups[0])
	}
	roots, values := make([]*yaml.Node, len(groups)), make([]map[string]any, len(groups))
	for i, g := range groups {
		var document yaml.Node
		text := s.ConfigOf(g)
		_, _ = yaml.Unmarshal(text, &document), yaml.Unmarshal(text, &values[i]) // we wrote it
		roots[i] = document.Content[0]
	}
	differs := map[string]bool{}
	for _, own := range values {
		for _, keys := range []map[string]any{own, values[0]} { // either may lack a key
			for key := range keys {
				differs[key] = differs[key] || !reflect.DeepEqual(own[key], values[0][key])
			}
		}
	}
	shared, variants, taken := mapping(), mapping(), map[string]bool{}
	for i, root := range roots {
		own := mapping()
		for pair := range slices.Chunk(root.Content, 2) {
			if key := pair[0].Value; key != "name" && differs[key] {
				own.Content = append(own.Content, pair...)
			} else if i == 0 {
				shared.Content = append(shared.Content, pair...)
			}
		}
		name := cmp.Or(groups[i].Env.Name, "world")
		if taken[name] {
			name = fmt.Sprint(name, "-", i+1)
		}
		taken[name], variants.Content = true, append(variants.Content, word(name), own)
	}
	shared.Content = append(shared.Content, word("variants"), variants)
	text := yamlText(shared)
	if doc, err := parseDocument(nil, s.Name, string(text)); err != nil || new(outline).readAll(doc, nil) != nil {
		return nil
	}
	return text
}
