package results

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"
)

// byteOrderMark tells Excel that a CSV file is UTF-8.
const byteOrderMark = "\ufeff"

// missingToPandas are the words that pandas.read_csv takes for a missing value.
var missingToPandas = []string{
	"#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>",
	"N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null",
}

// writeCurves joins the metrics.csv of every finished run of Groups. It copies numbers as text.
func (s *Study) writeCurves(w io.Writer) error {
	var keys, metrics []string
	for _, group := range s.Groups {
		for _, setting := range group.Settings {
			keys = appendNew(keys, setting.Key)
		}
		for _, run := range widest(group.finished()) {
			var columns []string
			text, err := s.curveText(run)
			if err == nil {
				columns, _, err = cutHeader(text)
			}
			if err != nil {
				return err
			}
			metrics = appendNew(metrics, columns...)
		}
	}
	names := slices.Concat([]string{"group", "variant"}, keys)
	marks := slices.ContainsFunc(s.Groups, func(g *Group) bool { return g.Oracle != "" })
	if marks {
		names = append(names, "oracle")
	}
	header := append(csvRow(slices.Concat(names, []string{"seed", "status"}, metrics)), '\n')
	cells := make([][]string, len(s.Groups))
	for i, group := range s.Groups {
		if cells[i] = group.leadingCells(keys); marks {
			cells[i] = append(cells[i], cmp.Or(string(group.Oracle), "none"))
		}
	}
	leads := csvRows(cells)
	// A file of plain ASCII needs no mark, and so reads the same in tools that do not expect one.
	if text := slices.Concat(append(leads, header)...); utf8.RuneCount(text) < len(text) {
		header = append([]byte(byteOrderMark), header...)
	}
	_, err := w.Write(header)
	var text, rows []byte
	for i, group := range s.Groups {
		for _, run := range group.finished() {
			if err == nil {
				text, err = s.curveText(run)
			}
			if err != nil {
				return err
			}
			lead := slices.Concat(leads[i], []byte(","+strconv.FormatUint(run.Seed, 10)+","+string(run.Status)))
			rows = appendRows(rows[:0], lead, text, metrics)
			_, err = w.Write(rows)
		}
	}
	return err
}

// widest returns runs that have all of a group's columns among them. A later release may have added some.
func widest(runs []*Run) []*Run {
	if len(runs) <= 2 {
		return runs
	}
	most := slices.MaxFunc(runs, func(a, b *Run) int { return len(a.Final) - len(b.Final) })
	return []*Run{runs[0], most, runs[len(runs)-1]}
}

// leadingCells names a group in curves.csv, in words that pandas does not take for missing values.
func (g *Group) leadingCells(keys []string) []string {
	cells := []string{g.Label(), g.Variant}
	for _, key := range keys {
		value, _ := Settings(g.Settings).Value(key)
		if value == "null" {
			value = "off" // a config's other word for it
		}
		cells = append(cells, value)
	}
	for i, cell := range cells {
		if slices.Contains(missingToPandas, cell) {
			cells[i] = "'" + cell
		}
	}
	return cells
}

// appendRows adds each row of a metrics.csv after lead, with its cells moved to the wanted columns.
func appendRows(to, lead, text []byte, wanted []string) []byte {
	has, rows, _ := cutHeader(text) // the file's checksum has held
	if slices.Equal(has, wanted) {
		for row := range bytes.Lines(rows) {
			to = append(append(append(to, lead...), ','), row...)
		}
		return to
	}
	from := make([]int, len(wanted))
	for i, name := range wanted {
		from[i] = slices.Index(has, name)
	}
	var cells [][]byte
	for row := range bytes.Lines(rows) {
		cells = slices.AppendSeq(cells[:0], bytes.SplitSeq(row[:len(row)-1], []byte(",")))
		to = append(to, lead...)
		for _, at := range from {
			if to = append(to, ','); at >= 0 && at < len(cells) {
				to = append(to, cells[at]...)
			}
		}
		to = append(to, '\n')
	}
	return to
}

func appendNew(list []string, names ...string) []string {
	for _, name := range names {
		if !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}
