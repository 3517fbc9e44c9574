package configs

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gridtruth/gridtruth/env"
)

// Numbers are read from their text, since the YAML library takes 1.5 for the integer 1 and 010 for 8.
var (
	numberForm     = regexp.MustCompile(`^[-+]?(\d+(_\d+)*\.?(\d+(_\d+)*)?|\.\d+)([eE][-+]?\d{1,3})?$`)
	thousandsPoint = regexp.MustCompile(`^[1-9]\d{0,2}(\.\d{3})+$`)
)

// digits returns a number's text without underscores.
func digits(text string) (string, error) {
	text = strings.TrimSpace(text)
	if len(text) > 400 || !numberForm.MatchString(text) {
		return "", notNumber(text)
	}
	return strings.ReplaceAll(text, "_", ""), nil
}

func notNumber(text string) error {
	if decimalComma.MatchString(text) {
		return fmt.Errorf("%s has a comma; %s", brief(text), commaAdvice)
	}
	return fmt.Errorf("%q is not a finite number", brief(text))
}

// parseReal reads a number or a fraction such as 2/3.
func parseReal(text string) (float64, error) {
	value := 1.0
	for i, part := range strings.SplitN(text, "/", 2) {
		part, err := digits(part)
		if err != nil {
			return 0, notNumber(text)
		}
		term, _ := strconv.ParseFloat(part, 64) // out of range, it is infinite
		if i == 0 {
			value = term
		} else {
			value /= term
		}
	}
	switch {
	case !env.Finite(value):
		return 0, notNumber(text)
	case value == 0:
		return 0, nil // not −0
	}
	return value, nil
}

// parseWhole reads a whole number exactly, however it is written: 1e6, 200_000, 64.0.
func parseWhole(text string) (*big.Int, error) {
	if thousandsPoint.MatchString(text) {
		return nil, fmt.Errorf("the point in %s may mark decimals or thousands; write a whole number such as 200000, 200_000 or 2e5", text)
	}
	plain, err := digits(text)
	if err != nil {
		return nil, err
	}
	value, ok := new(big.Rat).SetString(plain)
	if !ok || !value.IsInt() {
		return nil, fmt.Errorf("%s is not a whole number", brief(text))
	}
	return value.Num(), nil
}

// parseCount reads a whole number from 1 to most.
func parseCount(text string, most int64) (int64, error) {
	value, err := parseWhole(text)
	switch {
	case err != nil:
		return 0, err
	case value.Sign() <= 0:
		return 0, fmt.Errorf("must be at least 1, not %s", brief(text))
	case !value.IsInt64() || value.Int64() > most:
		return 0, fmt.Errorf("%s is over the limit of %d", brief(text), most)
	}
	return value.Int64(), nil
}

func formatReal(value float64, bits int) string {
	if value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return strconv.FormatInt(int64(value), 10)
	}
	return strconv.FormatFloat(value, 'g', -1, bits)
}

var (
	endsInWhole     = regexp.MustCompile(`(?:^|[ ^(/]|lin_|^[-+]| [-+])(\d+)$`)
	startsWithWhole = regexp.MustCompile(`^(\d+)([eE][-+]?\d+)?(?:$|[ %+)/])`)
	errStrayComma   = errors.New("may be a decimal or thousands comma; " + commaAdvice + ", or for two values put a space after the comma and quote the whole")
)

// checkCommas refuses a list in which a comma may belong inside a number, as in 0,9 or 200,000.
// The items hold values of type t. A comma is suspect only with no space after it; where the
// brackets of a list show that commas separate, it takes more evidence than on a command line.
func checkCommas(list *yaml.Node, t reflect.Type, swept, bracketed bool) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	steps := t == reflect.TypeFor[stepCount]() || t == reflect.TypeFor[Interval]()
	whole := steps || reflect.Zero(t).CanInt() || reflect.Zero(t).CanUint()
	if !whole && !reflect.Zero(t).CanFloat() && t != scheduleType {
		return nil
	}
	items := list.Content
	// 64,128,256 is three sizes: as one number it is beyond what any size may be.
	if whole && !steps && len(items) > 2 && !slices.ContainsFunc(items, notLargePowerOfTwo) {
		return nil
	}
	spaced, jumbled := false, zigzags(items)
	for i := 1; i < len(items); i++ {
		spaced = spaced || !touching(items[i-1], items[i])
		jumbled = jumbled || i%2 == 0 && items[i].Value == items[0].Value
	}
	for i := 1; i < len(items); i++ {
		if !touching(items[i-1], items[i]) {
			continue
		}
		left, right := endsInWhole.FindStringSubmatch(items[i-1].Value), startsWithWhole.FindStringSubmatch(items[i].Value)
		if left == nil || right == nil {
			continue
		}
		padded := len(right[1]) > 1 && right[1][0] == '0'
		fraction := !whole || right[2] != ""
		thousands := len(left[1]) <= 3 && left[1] != "0" && len(right[1]) == 3
		if padded ||
			fraction && (spaced || swept && (len(items) == 2 || jumbled)) ||
			thousands && whole && (spaced || !bracketed && (jumbled || !slices.ContainsFunc(items[1:], notThreeDigits))) {
			return fmt.Errorf("the comma in %s %w", brief(items[i-1].Value+","+items[i].Value), errStrayComma)
		}
	}
	return nil
}

// touching reports whether only a comma stands between two plain values.
func touching(a, b *yaml.Node) bool {
	return a.Kind == yaml.ScalarNode && a.Style == 0 && a.Line == b.Line && a.Column+len(a.Value)+1 == b.Column
}

func notThreeDigits(node *yaml.Node) bool { return len(node.Value) != 3 }

func notLargePowerOfTwo(node *yaml.Node) bool {
	n, err := strconv.Atoi(node.Value)
	return err != nil || n < 64 || n&(n-1) != 0
}

// zigzags reports whether the items are numbers that both rise and fall, as those of 1,500,2,500
// do. People list the values of a sweep in order.
func zigzags(items []*yaml.Node) bool {
	var rises, falls bool
	var previous float64
	for i, item := range items {
		value, err := strconv.ParseFloat(item.Value, 64)
		if err != nil {
			return false
		}
		rises, falls, previous = rises || i > 0 && value > previous, falls || i > 0 && value < previous, value
	}
	return rises && falls
}
