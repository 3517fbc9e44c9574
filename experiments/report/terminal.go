package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/experiments/internal/page"
	"github.com/gridtruth/gridtruth/internal/terminal"
)

// Digest is the part of a report that suits a terminal.
type Digest struct {
	Answer []string // what the study found, in up to three plain sentences
	Path   string   // of the page

	// The evidence.
	Rankings []Ranking
	Findings []page.Finding
	Warnings []string
}

// Ranking is the table of one world's settings, best first, in as many columns as a terminal has room for.
type Ranking struct {
	World string
	Table *page.Table
	More  int // settings that come after the table's
}

// digest gives the findings across worlds last, next to the answer, or alone where they stand for many worlds.
func (a *analysis) digest(overall, byWorld []page.Finding) *Digest {
	d := &Digest{Answer: a.answer(), Findings: overall, Warnings: a.warnings()}
	if s := a.survey(); s != nil {
		if d.Rankings = []Ranking{{World: s.title(), Table: s.table()}}; len(s) <= mostNamed {
			d.Findings = slices.Concat(byWorld, overall)
		} else {
			d.Findings = slices.Concat(overall, s.boundFinding())
		}
	} else if !a.summarised() {
		d.Findings = slices.Concat(byWorld, overall)
		d.Rankings = each(a.featured(), (*problem).shortRanking)
	}
	for _, u := range filter(a.featuredSuites(), func(u *suite) bool { return u.Worlds > 1 }) {
		d.Rankings = append(d.Rankings, Ranking{World: "Across " + u.label + u.footing(), Table: u.aggregateTable()})
	}
	return d
}

// summarised reports that the worlds are too many to print one by one, and that the first suite has them all.
func (a *analysis) summarised() bool {
	return len(a.problems) > mostNamed && !a.generalises() && len(a.suites) > 0 && a.suites[0].compares() &&
		(a.suites[0].Worlds == len(a.problems) || len(a.decision.Suites) == 1)
}

// printedRows is how many settings of a world the terminal ranks.
const printedRows = 12

// shortRanking gives up the least telling columns, then the objective's interval, and only then cuts the names.
func (p *problem) shortRanking() Ranking {
	const objectiveColumn, shortestName = 3, 16
	name := textField("Setting", (*group).shortLabel)
	scores := metricFields(p.ranked, append([]string{p.objective}, p.beside()...)...)
	table := tabulate(leading(p.ranked, printedRows), append([]field{rankField, name, seedsField}, scores...)...)
	for _, row := range table.Rows {
		for i := range row {
			if i != objectiveColumn {
				row[i].Detail = ""
			}
		}
	}
	for !table.Fits() && len(table.Columns) > objectiveColumn+1 {
		table.Columns = table.Columns[:len(table.Columns)-1]
		for i, row := range table.Rows {
			table.Rows[i] = row[:len(table.Columns)]
		}
	}
	if !table.Fits() {
		for _, row := range table.Rows {
			row[len(row)-1].Detail = ""
		}
	}
	full := each(table.Rows, func(row []page.Cell) string { return page.Printable(row[1].Text) })
	for room := terminal.Columns; !table.Fits() && room >= shortestName; room-- {
		for i, row := range table.Rows {
			row[1].Text = terminal.Shorten(full[i], room)
		}
	}
	return Ranking{World: p.label, Table: table, More: len(p.ranked) - len(table.Rows)}
}

// Print writes the evidence, then the answer and the page's path, as plain text within 80 columns.
// Only a path that is wider is left whole, so that it can be copied.
func (d *Digest) Print(w io.Writer) error {
	var text strings.Builder
	for _, ranking := range filter(d.Rankings, func(r Ranking) bool { return len(r.Table.Rows) > 1 }) {
		text.WriteString("\n" + terminal.Wrap("", page.Printable(ranking.World)))
		first := page.Table{Columns: ranking.Table.Columns, Rows: leading(ranking.Table.Rows, printedRows)}
		if err := first.Print(&text); err != nil {
			return err
		}
		if rest := len(ranking.Table.Rows) - len(first.Rows) + ranking.More; rest > 0 {
			fmt.Fprintf(&text, "and %s more in the report\n", whole(rest))
		}
	}
	for _, finding := range d.Findings {
		printList(&text, "Finding: "+finding.Heading, finding.Sentences)
	}
	printList(&text, "Take care", d.Warnings)
	text.WriteString("\nAnswer\n" + terminal.Wrap("", page.Printable(strings.Join(d.Answer, " "))))
	lead, path := "Report: ", page.Printable(d.Path)
	if terminal.Width(lead+path) > terminal.Columns {
		lead = "Report:\n"
	}
	_, err := io.WriteString(w, text.String()+"\n"+lead+path+"\n")
	return err
}

func printList(text *strings.Builder, heading string, sentences []string) {
	if len(sentences) == 0 {
		return
	}
	text.WriteString("\n" + terminal.Wrap("", page.Printable(heading)))
	for _, sentence := range sentences {
		text.WriteString(terminal.Wrap("- ", page.Printable(sentence)))
	}
}
