package measure

import (
	"slices"

	"github.com/gridtruth/gridtruth/agent"
)

// The measures' names, which are also keys of summary.json and headers of tables. Each Outcome names
// a measure too, which is 1 or 0. docs/metrics.md defines them all.
const (
	Score = "score"

	AUC              = "auc"
	MeanScore        = "mean_score"
	StepsToSolve     = "steps_to_solve"
	EpisodesToSolve  = "episodes_to_solve"
	TrainingReturn   = "training_return"
	ExploringAUC     = "exploring_auc"
	WorseFirstAction = "worse_first_action"

	StepsToRecover = "steps_to_recover"
	ShareRecovered = "share_recovered"
	TrackingScore  = "tracking_score"
	TrackingError  = "tracking_error"

	EvalSteps     = "steps_between_evaluations"
	ShareWorse    = "share_worse"
	WorstDrop     = "worst_drop"
	Dispersion    = "dispersion_across_time"
	ShortTermRisk = "short_term_risk"
	LongTermRisk  = "long_term_risk"

	MeanError   = "mean_error"
	ErrorSlope  = "error_slope"
	ErrorGrowth = "error_growth"
	SuccessGap  = "success_gap"

	MeanKL         = "mean_kl"
	MeanReportedKL = "mean_reported_kl"
	MeanWorstKL    = "mean_worst_state_kl"
	TypicalRatio   = "median_largest_ratio"
	MeanCosine     = "mean_gradient_cosine"
	Realised       = "realised_share_of_prediction"

	LoggedDrops = "logged_drops"
	FalseDrops  = "false_drops"
)

var declared = agent.Metrics{
	{Name: Score, Label: "score", Better: agent.Higher},
	{Name: string(Solved), Label: "share of seeds solved", Better: agent.Higher, Average: agent.Share},
	{Name: string(Collapsed), Label: "share of seeds collapsed", Better: agent.Lower, Average: agent.Share},
	{Name: string(Stalled), Label: "share of seeds stalled", Better: agent.Lower, Average: agent.Share},

	{Name: AUC, Label: "area under the curve", Better: agent.Higher},
	{Name: MeanScore, Label: "mean score over training", Better: agent.Higher},
	{Name: StepsToSolve, Label: "steps to solve", Better: agent.Lower},
	{Name: EpisodesToSolve, Label: "episodes to solve", Better: agent.Lower},
	{Name: TrainingReturn, Label: "return earned while learning", Better: agent.Higher},
	{Name: ExploringAUC, Label: "mean value while exploring", Better: agent.Higher},
	{Name: WorseFirstAction, Label: "share of episodes begun with a worse action", Better: agent.Lower,
		Average: agent.Share},

	{Name: StepsToRecover, Label: "steps to recover", Better: agent.Lower},
	{Name: ShareRecovered, Label: "share of changes recovered from", Better: agent.Higher, Average: agent.Share},
	{Name: TrackingScore, Label: "score while tracking", Better: agent.Higher},
	{Name: TrackingError, Label: "error while tracking", Better: agent.Lower},

	{Name: EvalSteps, Label: "steps between evaluations"},
	{Name: ShareWorse, Label: "share of changes for the worse", Better: agent.Lower, Average: agent.Share},
	{Name: WorstDrop, Label: "worst drop", Better: agent.Lower},
	{Name: GivenBack, Label: "score given back", Better: agent.Lower},
	{Name: Dispersion, Label: "dispersion across time", Better: agent.Lower},
	{Name: ShortTermRisk, Label: "short-term risk", Better: agent.Higher},
	{Name: LongTermRisk, Label: "long-term risk", Better: agent.Lower},

	{Name: MeanError, Label: "mean RMS error over training", Better: agent.Lower},
	{Name: ErrorSlope, Label: "log-log slope of the error", Better: agent.Lower},
	{Name: ErrorGrowth, Label: "last error over first", Better: agent.Lower},
	{Name: SuccessGap, Label: "success lost on held-out levels", Better: agent.Lower, Average: agent.Mean},

	{Name: MeanKL, Label: "mean true KL", Better: agent.Lower},
	{Name: MeanReportedKL, Label: "mean self-reported KL", Better: agent.Lower},
	{Name: MeanWorstKL, Label: "mean KL of the worst state", Better: agent.Lower},
	{Name: TypicalRatio, Label: "median largest ratio", Better: agent.Lower},
	{Name: MeanCosine, Label: "mean gradient cosine", Better: agent.Higher},
	{Name: Realised, Label: "share of the predicted gain realised", Better: agent.Higher},

	{Name: LoggedDrops, Label: "drops in the logged return", Average: agent.Mean},
	{Name: FalseDrops, Label: "logged drops that were not true ones", Average: agent.Mean},
}

// Declared returns the label, direction and average of the score and of every measure.
func Declared() agent.Metrics { return slices.Concat(declared, accountDeclared) }

// PerEvaluation reports whether a measure is taken from one evaluation to the next. Then it means
// something else at another spacing, and only runs with equal EvalSteps may be compared by it.
func PerEvaluation(name string) bool {
	names := []string{ShareWorse, WorstDrop, GivenBack, Dispersion, ShortTermRisk, LoggedDrops, FalseDrops}
	return slices.Contains(names, name)
}
