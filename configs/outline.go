package configs

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// entry is one key as written, with its value or with the values that it is swept over.
type entry struct {
	*origin
	path   []string
	at     *yaml.Node // the key, for its line
	values []*yaml.Node
	list   *yaml.Node // the swept list or searched range; nil for a plain value
	search *searched  // nil unless it is searched
	owner  string     // the variant that it is written for; "" if it is shared

	rmspropOnly bool // it is SB3's rms_prop_eps
}

func (e *entry) key() string { return strings.Join(e.path, ".") }

func (e *entry) fault(format string, args ...any) error {
	return e.errorf(e.at, e.path, format, args...)
}

// source returns the kind of world that the entry describes, or "".
func (e *entry) source() string {
	if e.path[0] == "env" && slices.Contains(sources, e.path[1]) && (len(e.path) > 2 || !isNull(e.values[0])) {
		return e.path[1]
	}
	return ""
}

// outline is a config and its overrides as a flat list of entries, in the order they were written.
type outline struct {
	file     *origin
	study    studyKeys
	studyAt  map[string]*entry // where each study key was last set
	search   searchKeys
	variants []string
	entries  []*entry
	unknown  []*entry // kept until the worlds and algorithms are known, which their hints depend on
	seen     map[place]*entry
	notes    []string
}

// place is a key within one layer. No two entries may have the same.
type place struct {
	origin     *origin
	owner, key string
	swept      bool
}

// position is where in a config the reader stands.
type position struct {
	*origin
	owner    string
	sweep    bool
	search   bool
	variants bool // just below `variants`
	path     []string
}

// splitKey cuts a dotted key into a path. A tile's character may itself be a dot.
func splitKey(path []string, key string) []string {
	for {
		skip := 0
		if slices.Equal(path, []string{"env", "tiles"}) {
			_, skip = utf8.DecodeRuneInString(key)
		}
		part, rest, more := strings.Cut(key[skip:], ".")
		path = below(path, key[:skip]+part)
		if key = rest; !more || len(path) > MaxDepth {
			return path
		}
	}
}

func (o *outline) readMapping(p position, node *yaml.Node) error {
	for key, value := range pairs(node) {
		if err := o.read(p, key.Value, key, value); err != nil {
			return err
		}
	}
	return nil
}

// read takes in one key, which may be dotted, and its value.
func (o *outline) read(p position, key string, at, value *yaml.Node) error {
	head, rest, dotted := strings.Cut(key, ".")
	switch {
	case p.variants:
		var err error
		if p.owner, rest, err = o.variantOf(p, key, at); err != nil {
			return err
		}
		p.variants, dotted, head = false, rest != "", "variants."+p.owner
	case len(p.path) > 0 || head != "sweep" && head != "search" && head != "variants":
		p.path = splitKey(p.path, key)
		return o.readValue(p, at, value)
	case p.sweep || p.search || head == "variants" && p.owner != "":
		return p.errorf(at, []string{head}, "cannot stand inside a variant, a sweep or a search")
	default:
		p.sweep, p.search, p.variants = head == "sweep", head == "search", head == "variants"
	}
	switch {
	case dotted:
		return o.read(p, rest, at, value)
	case value.Kind != yaml.MappingNode && !isNull(value):
		return p.errorf(at, []string{head}, "takes keys and values, as in sweep: {gamma: [0.9, 0.99]}, "+
			"search: {gamma: 0.9 to 1} and variants: {short: {steps: 1000}}")
	}
	return o.readMapping(p, value)
}

// variantOf returns the variant that a key names. In the file the key declares it; in an
// override, more of the key may follow.
func (o *outline) variantOf(p position, key string, at *yaml.Node) (name, rest string, err error) {
	path := []string{"variants", key}
	if !p.override {
		switch {
		case strings.TrimSpace(key) == "" || len(key) > 200 || strings.ContainsFunc(key, unicode.IsControl):
			return "", "", p.errorf(at, path[:1], "a variant's name is one line of 1 to 200 bytes, not %q", brief(key))
		case len(o.variants) == maxVariants:
			return "", "", p.errorf(at, path[:1], "more than the limit of %d variants", maxVariants)
		}
		o.variants = append(o.variants, key)
		return key, "", nil
	}
	for _, variant := range o.variants {
		if after, ok := strings.CutPrefix(key+".", variant+"."); ok && len(variant) > len(name) {
			name, rest = variant, strings.TrimSuffix(after, ".")
		}
	}
	switch {
	case len(o.variants) == 0:
		err = p.errorf(at, path, "the config has no variants")
	case name == "":
		err = p.errorf(at, path, "no such variant; the config has %s", brief(strings.Join(o.variants, ", ")))
	}
	return name, rest, err
}

// readValue goes down to the keys that hold values. An agent's keys are not split further,
// since their types are not known before the algorithm is.
func (o *outline) readValue(p position, at, value *yaml.Node) error {
	section := p.path[0] == "env" || p.path[0] == "agent"
	e := &entry{origin: p.origin, path: p.path, at: at, values: []*yaml.Node{value}, owner: p.owner}
	switch {
	case (section || p.path[0] == "params") && len(p.path) == 1 && (isNull(value) || value.Kind == yaml.MappingNode),
		value.Kind == yaml.MappingNode && len(value.Content) > 0 && (p.sweep || p.search || p.path[0] == "env"):
		return o.readMapping(p, value)
	case p.search && (p.path[0] == "trials" || p.path[0] == "seed"):
		return o.setSearchKey(e)
	case p.search:
		if err := e.readRange(value); err != nil {
			return err
		}
	case p.sweep && (value.Kind != yaml.SequenceNode || len(value.Content) == 0):
		if decimalComma.MatchString(value.Value) {
			return e.fault("%s has a comma; a sweep takes a list such as [0.1, 0.2]", brief(value.Value))
		}
		return e.fault("a sweep takes a list of one value or more, such as [0.1, 0.2]")
	case p.sweep:
		e.list, e.values = value, value.Content
	}
	if section && len(e.path) == 1 {
		if slices.ContainsFunc(e.values, func(v *yaml.Node) bool { return v.Kind != yaml.ScalarNode }) {
			return e.fault("takes keys and values, or a name; to compare whole sections, make each a variant")
		}
		e.path = below(e.path, map[string]string{"env": "name", "agent": "algo"}[e.path[0]])
	}
	entries, err := o.respell(e)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if err := o.add(e); err != nil {
			return err
		}
	}
	return nil
}

// add checks what can be checked of an entry alone and against its own layer.
func (o *outline) add(e *entry) error {
	if len(o.entries)+len(o.unknown) == maxKeys {
		return e.fault("more than the limit of %d keys", maxKeys)
	}
	if err := cmp.Or(e.checkParamName(), e.checkSearchable()); err != nil {
		return err
	}
	spot := place{e.origin, e.owner, e.key(), e.list != nil}
	if first := o.seen[spot]; first != nil {
		return e.fault("duplicate key; line %d sets it too, as %s", first.at.Line, brief(first.at.Value))
	}
	o.seen[spot] = e
	if _, ok := findField(studyType, e.path[0]); ok {
		return o.addStudyKey(e)
	}
	if e.path[0] != "agent" && typeAt(runType, e.path[:1]) == nil ||
		e.path[0] == "env" && typeAt(runType, e.path[:2]) == nil {
		o.unknown = append(o.unknown, e)
		return nil
	}
	if e.source() != "" {
		spot.key = "source"
		if first := o.seen[spot]; first != nil && first.source() != e.source() {
			return e.fault("a world has one source, and env.%s on line %d is another", first.source(), first.at.Line)
		}
		o.seen[spot] = e
	}
	o.entries = append(o.entries, e)
	return e.checkValues()
}

func (o *outline) addStudyKey(e *entry) error {
	switch {
	case e.list != nil && (e.path[0] == "seeds" || e.path[0] == "confirm"):
		return e.fault("cannot be swept, and a comma here is ambiguous; " +
			"write a count such as 20, or a list such as [7,8]")
	case e.list != nil:
		return e.fault("holds for the whole study, so it cannot be swept; quote a value that has a comma")
	case e.owner != "":
		return e.fault("holds for the whole study, so a variant cannot set it")
	}
	o.studyAt[e.path[0]] = e
	rankBy := o.study.Report.RankBy
	if err := e.decodeAt(&o.study, nil, e.path, e.at.Line, e.values[0]); err != nil {
		return err
	}
	if o.study.Report.RankBy != rankBy {
		o.studyAt["report.rank_by"] = e.with("report.rank_by", e.values...)
	}
	if err := o.study.Report.check(); err != nil {
		return e.fault("%v", err)
	}
	return nil
}

// checkValues reads the values that do not depend on an algorithm, even those that a later entry replaces.
func (e *entry) checkValues() error {
	if len(e.values) > MaxSettings {
		return e.fault("%d values are over the limit of %d settings in a study", len(e.values), MaxSettings)
	}
	for _, value := range e.values {
		if e.path[0] != "agent" {
			if err := e.decodeAt(&runKeys{}, nil, e.path, e.at.Line, value); err != nil {
				return err
			}
		} else if e.path[1] == "algo" {
			if _, err := findAlgorithm(value.Value); err != nil {
				return e.errorf(value, e.path, "%v", err)
			}
		}
	}
	return nil
}

func subtreeHas(node *yaml.Node, text string) bool {
	return slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return child.Value == text })
}
