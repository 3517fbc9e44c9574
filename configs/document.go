package configs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gridtruth/gridtruth/env"
)

// A config past one of these limits is refused before anything large is allocated.
const (
	MaxBytes    = 8 << 20 // of the file, and of its text once aliases are expanded
	MaxValues   = 500_000 // keys and values, once aliases are expanded
	MaxDepth    = 32
	MaxSettings = 50_000 // groups
	MaxRuns     = 1_000_000
	// MaxEvaluations bounds the rows of a run's metrics.csv, which the report reads whole.
	MaxEvaluations = 1_000_000

	maxKeys        = 30_000
	maxVariants    = 1000
	maxVariantKeys = 300 // shared ones included; they are compared pair by pair
)

// origin is where some settings were written: a file, or one override.
type origin struct {
	name     string // for messages
	fsys     fs.FS  // where its files are; nil for the disk
	dir      string // what relative paths start from
	override bool
	lines    []string // of a file's text
}

// errorf returns an InputError about a key. The node gives the line, and may be nil.
func (o *origin) errorf(node *yaml.Node, path []string, format string, args ...any) error {
	fault := &env.InputError{File: o.name, Key: brief(strings.Join(path, ".")), Cause: fmt.Sprintf(format, args...)}
	if node != nil && o.lines != nil {
		fault.Line = node.Line
	}
	return fault
}

// brief cuts a user's text to a length that suits a message.
func brief(text string) string {
	if short := fmt.Sprintf("%.100s", text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

// parse returns the one document in text, with no alias, merge key or duplicate key left in it.
// JSON needs no parser of its own, being YAML's flow style.
func (o *origin) parse(text string, path []string) (*yaml.Node, error) {
	separators := 0
	for _, separator := range []string{",", "\n", "[", "{", "- "} {
		separators += strings.Count(text, separator)
	}
	if separators > MaxValues {
		return nil, o.errorf(nil, path,
			"more than the limit of %d lines and values; put a large map in a map_file", MaxValues)
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root *yaml.Node
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return null(), nil
		case errors.Is(err, io.EOF):
			return (&expander{origin: o}).expand(root, path, 0)
		case err != nil:
			return nil, o.syntaxError(err, path)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, o.errorf(&document, path,
				"a second document begins here; a config is one, and `variants` holds several setups")
		default:
			root = document.Content[0]
		}
	}
}

var (
	syntaxForm   = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	decimalComma = regexp.MustCompile(`\d,\d`)
)

const commaAdvice = "write decimals with a point (0.9) and thousands without a comma (200_000)"

func (o *origin) syntaxError(err error, path []string) error {
	line, cause := 1, err.Error()
	if match := syntaxForm.FindStringSubmatch(cause); match != nil {
		number, _ := strconv.Atoi(match[1]) // the library leaves out line 1
		line, cause = max(number, 1), match[2]
	}
	// The library may name a line beside the one at fault.
	near := "\n" + o.line(line-1) + "\n" + o.line(line) + "\n" + o.line(line+1)
	switch {
	case strings.Contains(cause, "max depth"):
		cause = fmt.Sprintf("it is nested deeper than the limit of %d", MaxDepth)
	case strings.HasPrefix(cause, "unknown anchor"):
		cause += "; *name repeats the block marked &name, so copy that block's keys in its place"
	case strings.Contains(near, "\u00a0"):
		cause += "; there is a no-break space here, which looks like a plain one"
	case strings.Contains(near, "```"):
		cause += "; remove the lines of ```"
	case strings.Contains(near, " //") || strings.Contains(near, "\t//") || strings.Contains(near, "\n//"):
		cause += "; a comment starts with #, not //"
	case strings.Contains(near, "\n\t") && !strings.Contains(cause, "expected ','"):
		cause += "; YAML is indented with spaces, not tabs"
	case strings.Contains(near, "#") && strings.Contains(near, "map"):
		cause += "; YAML takes # for a comment, so quote a map's rows or write them evenly indented below `map: |`"
	}
	return o.errorf(&yaml.Node{Line: line}, path, "not valid YAML or JSON: %.250s", cause)
}

// expander copies a document with its aliases expanded, within the limits.
type expander struct {
	*origin
	values, bytes int
}

func (x *expander) expand(node *yaml.Node, path []string, depth int) (*yaml.Node, error) {
	x.values++
	x.bytes += len(node.Value)
	switch {
	case depth > MaxDepth:
		return nil, x.errorf(node, path, "it is nested deeper than the limit of %d", MaxDepth)
	case x.values > MaxValues || x.bytes > MaxBytes:
		return nil, x.errorf(node, path,
			"with its aliases expanded, the config is over the limit of %d values or %d MiB", MaxValues, MaxBytes>>20)
	case node.Kind == yaml.AliasNode:
		return x.expand(node.Alias, path, depth+1)
	case node.Style&yaml.TaggedStyle != 0 && !slices.Contains(plainTags, node.Tag):
		return nil, x.errorf(node, path, "the tag %s is not understood; write the plain value", brief(node.Tag))
	case node.Kind == yaml.ScalarNode:
		return node, nil
	}
	node = new(*node)
	if node.Content = rejoinCalls(node); node.Kind == yaml.MappingNode {
		return x.expandMapping(node, path, depth)
	}
	list := *node
	list.Content = make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		var err error
		if list.Content[i], err = x.expand(item, path, depth+1); err != nil {
			return nil, err
		}
	}
	return &list, nil
}

var plainTags = []string{"!!float", "!!int", "!!str", "!!bool", "!!null", "!!seq", "!!map", "!!merge", "!!python/tuple"}

func (x *expander) expandMapping(node *yaml.Node, path []string, depth int) (*yaml.Node, error) {
	var own, merged []*yaml.Node
	lines := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if key.Kind != yaml.ScalarNode {
			return nil, x.errorf(key, path, "a key must be plain text")
		}
		x.values++
		x.bytes += len(key.Value)
		// In {gamma: 0,9} YAML sees two keys, the second without a value.
		if i > 0 && node.Style&yaml.FlowStyle != 0 && isNull(value) {
			if joined := node.Content[i-1].Value + "," + key.Value; decimalComma.MatchString(joined) {
				return nil, x.errorf(key, below(path, node.Content[i-2].Value), "%v", notNumber(joined))
			}
		}
		here := below(path, key.Value)
		if first, seen := lines[key.Value]; seen {
			return nil, x.errorf(key, here, "duplicate key; it is already set on line %d", first)
		}
		lines[key.Value] = key.Line
		if err := x.checkMapRows(key, value, here); err != nil {
			return nil, err
		}
		value, err := x.expand(value, here, depth+1)
		if err != nil {
			return nil, err
		}
		if key.Tag != "!!merge" {
			own = append(own, key, value)
			continue
		}
		for _, source := range itemsOrSelf(value) {
			if source.Kind != yaml.MappingNode {
				return nil, x.errorf(key, here, "only keys and values can be merged")
			}
			merged = append(merged, source.Content...)
		}
	}
	for key, value := range pairs(&yaml.Node{Content: merged}) {
		if _, seen := lines[key.Value]; !seen {
			lines[key.Value] = key.Line
			own = append(own, key, value)
		}
	}
	result := *node
	result.Content = own
	return &result, nil
}

var (
	leadingTabs = regexp.MustCompile(`(?m)^\t+`)
	blankLine   = regexp.MustCompile(`(?m)^[ \t]+$`)
	// An escaped backslash is matched too, so that its second half starts nothing.
	jsonOnlyEscape = regexp.MustCompile(`\\[\\/]|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w`)
)

// forYAML rewrites, line for line, what is ordinary in a file but that the YAML library refuses:
// a tab alone on a line and, in JSON, tabs around the document, \/ and emoji escaped in two halves.
func forYAML(text string) string {
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		text = jsonOnlyEscape.ReplaceAllStringFunc(leadingTabs.ReplaceAllString(text, " "), func(escape string) string {
			var character string
			if escape == `\\` || json.Unmarshal([]byte(`"`+escape+`"`), &character) != nil {
				return escape
			}
			return character
		})
	}
	return blankLine.ReplaceAllString(text, "")
}
