package results

import (
	"regexp"
	"slices"
	"strings"
)

// digestPrefix starts a description's value that stands for a file or a long text.
const digestPrefix = "sha256:"

// inputName matches the copy of a file in a stored config: its stem, the start of its digest, its extension.
var inputName = regexp.MustCompile(`inputs/([\w-]*)-([0-9a-f]{8})((?:\.[\w-]+)?)`)

// shortDigest returns the start of the digest that the description has for a key, if it has one.
func (g *GroupPlan) shortDigest(key string) string {
	if digest, is := strings.CutPrefix(g.Description[key], digestPrefix); is {
		return digest[:min(len(digest), 8)]
	}
	return ""
}

// inputOf returns the name in inputs/ of the file that a group has for a key, or "".
func (s *Study) inputOf(plan *GroupPlan, key string) string {
	if s.inputs == nil {
		s.inputs = map[string]string{}
		for _, match := range inputName.FindAllStringSubmatch(strings.Join(s.stored.texts, "\n"), -1) {
			s.inputs[match[2]] = strings.TrimPrefix(match[0], "inputs/")
		}
	}
	digest := plan.shortDigest(key)
	if swept, _ := Settings(plan.Settings).Value(key); digest != "" && strings.Contains(swept, "-"+digest) {
		return swept // two files may have the same contents
	}
	return s.inputs[digest]
}

// Named returns a key's value for a reader, who knows a file by its name.
func (g *GroupPlan) Named(key string) string {
	if name, is := g.fileNames[key]; is {
		return name
	}
	if digest := g.shortDigest(key); digest != "" {
		return digest
	}
	return g.Description[key]
}

// nameFiles names the groups' files as the user did. A file that has been edited since a group was
// trained on it is marked, and two that share a name keep their digests.
func (s *Study) nameFiles(latest []GroupPlan) {
	plain := func(file string) string { return inputName.ReplaceAllString("inputs/"+file, "$1$3") }
	current := map[string][]string{} // by plain name
	for i := range latest {
		for key := range latest[i].Description {
			file := s.inputOf(&latest[i], key)
			if file != "" && len(latest[i].Seeds) > 0 && !slices.Contains(current[plain(file)], file) {
				current[plain(file)] = append(current[plain(file)], file)
			}
		}
	}
	for _, group := range slices.Concat(s.Groups, s.Confirmation) {
		group.fileNames = map[string]string{}
		for key := range group.Description {
			file := s.inputOf(&group.GroupPlan, key)
			if file == "" {
				continue
			}
			switch namesakes := current[plain(file)]; {
			case len(namesakes) > 0 && !slices.Contains(namesakes, file):
				group.fileNames[key] = plain(file) + " (earlier version " + group.shortDigest(key) + ")"
				group.Outdated = true
			case len(namesakes) == 1:
				group.fileNames[key] = plain(file)
			default:
				group.fileNames[key] = file
			}
		}
	}
}
