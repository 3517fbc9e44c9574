package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/report"
	"github.com/gridtruth/gridtruth/experiments/results"
)

func newReportCommand(c *console) *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:   "report DIR [DIR ...]",
		Short: "Rebuild a study's report from its saved results, or compare several studies",
		Long: `Rebuild a study's report from its saved results, or compare several studies side by side.

It writes report.html, figures/ and tables/ into DIR, brings summary.json up to date, and prints
the ranking and the finding. A comparison goes into the folder "comparison" inside the first DIR.
A comparison, or a report with --out, leaves each study's own report and summary as they are.
It trains nothing: if a study is partial, the report says which runs are missing.`,
		Example: `  gridtruth report results/lake
  gridtruth report results/before results/after --out results/comparison`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(command *cobra.Command, dirs []string) error {
			if out == "" && len(dirs) > 1 {
				out = filepath.Join(dirs[0], "comparison")
			}
			studies, err := readStudies(dirs)
			if err == nil {
				err = results.CheckReportDir(cmp.Or(out, dirs[0]), studies)
			}
			if err != nil {
				return err
			}
			var digest *report.Digest
			if out == "" {
				digest, err = c.rebuild(command.Context(), studies[0])
			} else {
				digest, err = c.writeReport(command.Context(), out, studies...)
			}
			if err != nil {
				return err
			}
			return digest.Print(c.out)
		},
	}
	command.Flags().StringVar(&out, "out", "",
		"write to `DIR` (default the study's folder; for several, comparison/ in the first)")
	cobra.CheckErr(command.MarkFlagDirname("out"))
	return command
}

// rebuild writes a study's report and, since shards leave that to this command, its summary.
// Each is mostly one core's work, so they go side by side.
func (c *console) rebuild(ctx context.Context, study *results.Study) (*report.Digest, error) {
	// The report needs these first, and would wait for a summary that had begun. A summary can do without them.
	if _, err := study.Configs(); err != nil {
		return nil, cmp.Or(study.WriteSummary(ctx), err)
	}
	summary := make(chan error)
	go func() { summary <- study.WriteSummary(ctx) }()
	digest, err := c.writeReport(ctx, study.Dir, study)
	return digest, cmp.Or(<-summary, err)
}

func (c *console) writeReport(ctx context.Context, dir string, studies ...*results.Study) (*report.Digest, error) {
	// A report is mostly one core's work, so on a large heap the garbage collector may as well run sooner.
	const manyGroups, slack = 5000, 50 // percent
	if slices.ContainsFunc(studies, func(s *results.Study) bool { return len(s.Groups) > manyGroups }) {
		defer debug.SetGCPercent(debug.SetGCPercent(slack))
	}
	digest, err := report.Write(ctx, dir, studies...)
	if err == nil {
		c.log.Info().Str("file", filepath.Join(dir, report.File)).Msg("wrote the report")
	}
	return digest, err
}

// readStudies refuses a folder given twice, whose runs would be compared with themselves.
func readStudies(dirs []string) ([]*results.Study, error) {
	studies, folders := make([]*results.Study, len(dirs)), make([]os.FileInfo, len(dirs))
	for i, dir := range dirs {
		var err error
		if folders[i], err = os.Stat(dir); err != nil || !folders[i].IsDir() {
			return nil, &env.InputError{File: dir, Cause: "no such folder: give one that `gridtruth train` wrote"}
		}
		for earlier := range i {
			if os.SameFile(folders[earlier], folders[i]) {
				return nil, &env.InputError{File: dir, Cause: "is the same folder as " + dirs[earlier]}
			}
		}
		if studies[i], err = results.ReadWithConfig(dir); err != nil {
			return nil, err
		}
	}
	return studies, nil
}
