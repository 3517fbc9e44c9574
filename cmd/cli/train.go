package cli

import (
	"context"
	"fmt"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments"
	"github.com/gridtruth/gridtruth/experiments/report"
	"github.com/gridtruth/gridtruth/experiments/results"
)

type trainCommand struct {
	*console
	options experiments.Options
	shard   string
	slurm   bool
	json    bool
}

func newTrainCommand(c *console) *cobra.Command {
	t := &trainCommand{console: c, options: experiments.Options{Log: c.log}}
	command := &cobra.Command{
		Use:   "train CONFIG [key=value ...] [flags] [-- sbatch options]",
		Short: "Train one run or a whole study, score it exactly and write its report",
		Long: `Train one run or a whole study, score it exactly and write its report.

CONFIG is a YAML or JSON file, a preset, a world's name, or a map or table file. key=value sets a key, and
key=a,b sweeps it. The same command again resumes; with more seeds or sweep values it runs only
the new ones.`,
		Example: `  gridtruth train ppo-frozenlake
  gridtruth train ppo-frozenlake seeds=20 agent.clip_range=0.1,0.2,0.4
  gridtruth train cliff-walking agent=q_learning,sarsa
  gridtruth train study.yaml --out results/lake --tensorboard
  gridtruth train study.yaml --out results/lake --shard 0/4
  gridtruth train study.yaml --slurm -- --partition=cpu --time=2:00:00`,
		Args:                  cobra.MinimumNArgs(1),
		DisableFlagsInUseLine: true,
		ValidArgsFunction:     completeConfig,
		RunE:                  t.run,
	}
	flags := command.Flags()
	flags.StringVar(&t.options.Dir, "out", "", "write to `DIR` (default results/NAME-HASH)")
	flags.IntVar(&t.options.Workers, "workers", 0, "use `N` cores (default all)")
	flags.BoolVar(&t.options.TensorBoard, "tensorboard", false, "write TensorBoard events into each run's folder")
	flags.BoolVar(&t.json, "json", false, "print summary.json in place of the tables")
	flags.DurationVar(&t.options.CheckpointEvery, "checkpoint-every", experiments.DefaultCheckpointEvery,
		"the `time` between a run's checkpoints")
	flags.StringVar(&t.shard, "shard", "", "train only share `I/N` of the runs, with I from 0, and write no report")
	flags.BoolVar(&t.slurm, "slurm", false, "submit the study as a Slurm job array; what follows -- goes to sbatch")
	flags.BoolVar(&t.options.Conclude, "conclude", false,
		"after the shards: confirm and report, but train no run that they left")
	cobra.CheckErr(command.MarkFlagDirname("out"))
	return command
}

func (t *trainCommand) run(command *cobra.Command, args []string) error {
	var sbatchOptions []string
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		if dash == 0 || !t.slurm {
			return env.Invalid("--", "what follows it goes to sbatch, so CONFIG and --slurm must come before it")
		}
		args, sbatchOptions = args[:dash], args[dash:]
	}
	if err := t.checkFlags(command.Flags().Changed); err != nil {
		return err
	}
	defer limitCores(t.options.Workers)()
	load := experiments.Load
	if t.slurm {
		load = experiments.LoadToSubmit
	}
	study, dir, err := load(args[0], args[1:], t.options.Dir)
	if err != nil {
		return err
	}
	t.logStudy(study)
	t.options.Dir = dir
	if t.slurm {
		return t.submit(command.Context(), study, sbatchOptions)
	}
	if !t.json {
		if err := t.printWorlds(study); err != nil {
			return err
		}
	}
	return t.train(command.Context(), study)
}

func (t *trainCommand) checkFlags(given func(flag string) bool) error {
	switch {
	case given("workers") && t.options.Workers < 1:
		return env.Invalid("--workers", fmt.Sprintf("must be at least 1, not %d", t.options.Workers))
	case given("out") && t.options.Dir == "":
		return env.Invalid("--out", "names no folder")
	case t.options.CheckpointEvery <= 0:
		return env.Invalid("--checkpoint-every",
			fmt.Sprintf("must be a time such as 30s, not %v", t.options.CheckpointEvery))
	case t.slurm && given("shard"), t.options.Conclude && (t.slurm || given("shard")):
		return &env.InputError{Cause: "give only one of --slurm, --shard and --conclude"}
	case !given("shard"):
		return nil
	}
	shard := &t.options.Shard
	if match := regexp.MustCompile(`^(\d{1,9})/(\d{1,9})$`).FindStringSubmatch(t.shard); match != nil {
		shard.Index, _ = strconv.Atoi(match[1]) // nine digits always fit
		shard.Count, _ = strconv.Atoi(match[2])
	}
	if shard.Index >= shard.Count {
		return env.Invalid("--shard",
			fmt.Sprintf("%q is not I/N with I from 0 to N-1: four shards are 0/4 to 3/4", t.shard))
	}
	return nil
}

func (t *trainCommand) train(ctx context.Context, study *configs.Study) error {
	bar := t.startProgress("training")
	t.options.Progress, t.options.TimeLeft = bar.set, bar.setLeft
	restore := fitCollector(study)
	saved, err := experiments.Train(ctx, study, t.options)
	restore()
	bar.finish()
	if ctx.Err() != nil {
		t.log.Info().Str("dir", t.options.Dir).Msg("the same command resumes the study")
	}
	if err != nil {
		return err
	}
	if t.json {
		err = t.printJSON(saved.Summary())
	} else {
		err = t.printRuns(saved)
	}
	if err == nil && t.options.Shard.Count == 0 {
		var digest *report.Digest
		if digest, err = t.writeReport(ctx, saved.Dir, saved); err == nil && !t.json {
			err = digest.Print(t.out)
		}
	}
	if failed := saved.Count(results.Failed); err == nil && failed > 0 {
		return fmt.Errorf("%d of the runs failed; the same command tries them again", failed)
	}
	return err
}

func (t *trainCommand) submit(ctx context.Context, study *configs.Study, sbatchOptions []string) error {
	submission, err := experiments.Submit(ctx, study, t.options, sbatchOptions)
	if err != nil {
		return err
	}
	if t.json {
		return t.printJSON(submission)
	}
	if submission.TestOnly {
		return t.print(fmt.Sprintf("sbatch would take an array of %d tasks. Nothing was submitted.\n",
			submission.Tasks))
	}
	where := ""
	if submission.Cluster != "" {
		where = " on cluster " + report.Printable(submission.Cluster)
	}
	_, err = fmt.Fprintf(t.out, "Submitted job array %s with %s%s, and job %s to write the report in\n%s\n",
		submission.Array, env.Count(submission.Tasks, "task"), where, submission.Report, t.options.Dir)
	return err
}
