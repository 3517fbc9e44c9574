package report

import "slices"

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func countOf[T any](items []T, is func(T) bool) (n int) {
	for _, item := range items {
		if is(item) {
			n++
		}
	}
	return n
}

// partition gathers items with equal keys, in the order that they first appear.
func partition[T any](items []T, key func(T) string) [][]T {
	var parts [][]T
	index := map[string]int{}
	for _, item := range items {
		name := key(item)
		if _, known := index[name]; !known {
			index[name], parts = len(parts), append(parts, nil)
		}
		parts[index[name]] = append(parts[index[name]], item)
	}
	return parts
}

// distinct returns the items' keys, each once, in the order that they first appear.
func distinct[T any](items []T, key func(T) string) []string {
	names, seen := []string{}, map[string]bool{}
	for _, item := range items {
		if name := key(item); !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

// places returns each name's index.
func places(names []string) map[string]int {
	index := make(map[string]int, len(names))
	for i, name := range names {
		index[name] = i
	}
	return index
}

// leading returns up to limit of the first items.
func leading[T any](items []T, limit int) []T { return items[:min(len(items), limit)] }

func unique(names ...string) []string {
	return distinct(names, func(name string) string { return name })
}
