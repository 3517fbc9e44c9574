package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/report"
	"github.com/gridtruth/gridtruth/experiments/solve"
)

type solveFlags struct {
	solve.Options
	out  string
	json bool
}

func newSolveCommand(c *console) *cobra.Command {
	var flags solveFlags
	command := &cobra.Command{
		Use:   "solve CONFIG [key=value ...]",
		Short: "Compute a world's optimal values and policy, or the values of a given policy",
		Long: `Solve runs dynamic programming on a world's model. CONFIG is a YAML or JSON file, a preset,
a world's name, or a map or table file. It prints the values and the policy, the sweeps used, the observed rate of
contraction and a guaranteed bound on the error. The exit status is 1 if the method did not
converge, or if at gamma 1 the start has no finite value.`,
		Example: `  gridtruth solve frozenlake-4x4
  gridtruth solve maze.txt gamma=0.9
  gridtruth solve russell-norvig --method policy_iteration --json
  gridtruth solve gridworld-5x5 --policy uniform --method iterative
  gridtruth solve frozenlake-8x8 --policy policy.safetensors
  gridtruth solve maze.txt --policy arrows.txt
  gridtruth solve gridworld-4x4 --show-sweeps 3
  gridtruth solve gridworld-5x5 --method q_iteration --initial-q 100
  gridtruth solve contraction --out contraction`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeConfig,
		RunE:              func(command *cobra.Command, args []string) error { return flags.run(command, c, args) },
	}
	set := command.Flags()
	set.StringVar(&flags.Method, "method", "",
		"value_iteration (default), async_value_iteration, policy_iteration or q_iteration; "+
			"with --policy, linear (default), iterative or q_iteration")
	set.StringVar(&flags.InitialQ, "initial-q", "", "start q_iteration from a number, random, or a `file` of Q values")
	set.IntVar(&flags.ShowSweeps, "show-sweeps", 0,
		"show the values and greedy policy after each of the first `N` sweeps")
	set.IntVar(&flags.AfterChange, "after-change", 0, "solve a changing world as it is after `N` changes")
	set.StringVar(&flags.Policy, "policy", "",
		"evaluate this policy: uniform, or a `file` of actions, probabilities, arrows or weights")
	set.IntVar(&flags.MaxSweeps, "max-sweeps", solve.DefaultMaxSweeps, "give up after this many sweeps")
	set.StringVar(&flags.out, "out", "", "write a report into this `folder`")
	set.BoolVar(&flags.json, "json", false, "print JSON")
	var methods []string
	for _, method := range slices.Concat(solve.OptimumMethods, solve.PolicyMethods) {
		if !slices.Contains(methods, string(method)) {
			methods = append(methods, string(method))
		}
	}
	complete := cobra.FixedCompletions(methods, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(command.RegisterFlagCompletionFunc("method", complete))
	return command
}

func (f *solveFlags) run(command *cobra.Command, c *console, args []string) error {
	if f.out != "" {
		if err := solve.CheckFolder(f.out); err != nil {
			return err
		}
	}
	study, err := configs.LoadWorlds(args[0], args[1:])
	if err != nil {
		return err
	}
	setsAgent := func(override string) bool { return strings.HasPrefix(override, "agent.") }
	if at := slices.IndexFunc(args[1:], setsAgent); at >= 0 && f.Policy == "" {
		return env.Invalid(args[1+at], "solve uses no agent; this key is for the network that --policy names")
	}
	c.logStudy(study)
	defer fitCollector(study)()
	const whole = 1 << 20
	bar := c.startProgress("solving")
	f.Progress = func(share float64) { bar.set(int64(share*whole), whole) }
	results, err := solve.Run(command.Context(), study, f.Options)
	bar.finish()
	if err != nil {
		return err
	}
	write := solve.Print
	if f.json {
		write = solve.WriteJSON
	}
	failures := []error{write(c.out, results)}
	for _, r := range results {
		if r.Solved() && r.Endless != "" {
			c.log.Warn().Msgf("%s: some values are not finite, though the start's is: %s", r.Label(), r.Endless)
		}
		failures = append(failures, r.Err())
	}
	if f.out != "" {
		if err := solve.WriteReport(command.Context(), f.out, study.Name, results); err != nil {
			return err
		}
		if path := filepath.Join(f.out, report.File); f.json {
			c.log.Info().Msg("wrote " + path)
		} else {
			fmt.Fprintln(c.out, "Report:", path)
		}
	}
	return errors.Join(failures...)
}
