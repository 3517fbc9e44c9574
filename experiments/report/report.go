// Package report turns saved results into findings, tables and figures. It reads nothing but
// the results, and no clock, so the same results always give the same bytes.
package report

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridtruth/gridtruth/experiments/internal/page"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// File is a report's page, and Signature the text by which one is known.
const (
	File      = page.File
	Signature = page.Signature
)

// Printable makes a user's text safe to write to a terminal.
func Printable(text string) string { return page.Printable(text) }

// Write writes report.html, figures/ and tables/ into dir. Several studies stand side by side.
// The report of one study may be written in parallel with its summary.
func Write(ctx context.Context, dir string, studies ...*results.Study) (*Digest, error) {
	if err := results.CheckReportDir(dir, studies); err != nil {
		return nil, err
	}
	a, err := analyse(ctx, studies)
	if err != nil {
		return nil, err
	}
	model, err := a.modelSection()
	if err != nil {
		return nil, err
	}
	maps, err := a.mapSection()
	if err != nil {
		return nil, err
	}
	account, err := a.accountSection()
	if err != nil {
		return nil, err
	}
	winners, err := a.winnerFiles(dir)
	if err != nil {
		return nil, err
	}
	overall, byWorld := each(a.featuredSuites(), (*suite).finding), a.sampledFindings()
	digest := a.digest(overall, byWorld)
	digest.Warnings = slices.Concat(digest.Warnings, a.focusWarnings(), a.publishedWarnings())
	digest.Path = filepath.Join(dir, File)
	opening := []page.Section{
		a.suiteSection("Across worlds", (*suite).acrossBlocks),
		a.suiteSection("How much tuning matters", (*suite).tuningBlocks),
		a.rankingSection(), a.generalisationSection(),
	}
	if a.generalises() { // the finding is about held-out levels, while the rankings score the training ones
		opening = slices.Concat(opening[3:], opening[:3])
	}
	opening = slices.Insert(opening, 0, a.survey().section())
	var later page.Section
	if a.asksWhy() {
		opening = slices.Insert(opening, 0, account)
	} else {
		later = account
	}
	document := page.Page{
		Title: a.title(), Subtitle: a.subtitle(), Answer: digest.Answer, Findings: digest.Findings,
		Attachments: winners,
		Sections: append(append(a.focusSections(), opening...),
			a.verdictSection(),
			a.section("Learning curves", (*problem).curveBlocks),
			a.trackingSection(),
			model,
			a.scheduleSection(),
			a.stabilitySection(),
			a.section("Size and effect of an update", (*problem).updateBlocks),
			later,
			a.section("By step size", (*problem).stepSizeLines),
			a.sensitivitySection(),
			a.loggedSection(),
			maps,
			a.flagSection(),
			a.setupSection(),
		),
	}
	if !a.generalises() && len(a.problems) > 1 {
		document.Findings = slices.Concat(overall, byWorld)
	}
	if len(a.problems) == 1 {
		document.Lead = byStepSize // if there is such a figure
	}
	digest.Warnings = append(digest.Warnings, a.present(&document)...)
	document.Warnings = digest.Warnings
	if err := document.Write(ctx, dir); err != nil {
		return nil, fmt.Errorf("cannot write the report: %w", err)
	}
	return digest, nil
}

// essentials are the blocks that every world keeps on a crowded page. The first world keeps all.
var essentials = []string{"ranking", "confirmation", "curves", "explorer", "runs"}

// section gathers the blocks of each problem, under its name if there are several.
func (a *analysis) section(title string, blocksOf func(*problem) []page.Block, text ...string) page.Section {
	section := page.Section{Title: title, Text: text}
	for _, p := range a.featured() {
		blocks := blocksOf(p)
		if len(blocks) > 0 && len(a.problems) > 1 {
			blocks[0].Heading = p.label
		}
		for i, block := range blocks {
			if !slices.ContainsFunc(essentials, func(name string) bool { return p.file(name) == block.Name }) {
				blocks[i].Spare = p.number - 1
			}
		}
		section.Blocks = append(section.Blocks, blocks...)
	}
	return section
}

func (a *analysis) title() string {
	return strings.Join(distinct(a.studies, func(s *results.Study) string { return s.Name }), " and ")
}

func (a *analysis) subtitle() string {
	runs := 0
	for _, g := range a.groups {
		runs += len(g.runs)
	}
	text := count(runs, "run") + " of " + count(len(a.groups), "setting") +
		". Scores are exact: they come from the world's model, not from sampled episodes."
	if mostRuns(a.groups) > 1 {
		text += " An IQM is the mean of the middle half of the seeds, and brackets hold 95% intervals. " +
			"That of a mean is right less often where rare runs lie far from the rest, since the seeds may hold none."
	}
	return text
}
