// Package slurm submits a study to Slurm as a job array, with one more job after it.
package slurm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/experiments/results"
)

// defaultTasks bounds the array, well below the limit of 1,001 that Slurm comes with.
const defaultTasks = 100

// Job is a study to submit.
type Job struct {
	Name    string
	Runs    int
	Config  []byte   // self-contained, with paths relative to the study's folder
	Flags   []string // for every `gridtruth train` that the jobs run
	Options []string // the user's, for sbatch
}

// Submission is what Slurm accepted.
type Submission struct {
	Array  string `json:"array_job"`
	Report string `json:"report_job"`
	Tasks  int    `json:"tasks"`
	Script string `json:"script"` // of the array's tasks
}

// Check refuses a job that Submit could not send, and writes nothing.
func (j Job) Check() error {
	if _, _, _, err := j.array(); err != nil {
		return err
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return env.Invalid("--slurm", "sbatch is not on the PATH; for another scheduler, use --shard I/N")
	}
	return nil
}

var (
	arrayOption = regexp.MustCompile(`^(?:--array$|--array=|-a)(.*)$`)
	arrayRange  = regexp.MustCompile(`^0(?:-(\d{1,7}))?(?:%\d+)?$`)
)

// array returns the number of tasks, the --array that gives them, and the other options.
func (j Job) array() (tasks int, option string, others []string, err error) {
	indices := fmt.Sprintf("0-%d", min(j.Runs, defaultTasks)-1)
	for i := 0; i < len(j.Options); i++ {
		switch match := arrayOption.FindStringSubmatch(j.Options[i]); {
		case match == nil:
			others = append(others, j.Options[i])
		case match[1] == "" && i+1 < len(j.Options):
			i++
			indices = j.Options[i]
		default:
			indices = match[1]
		}
	}
	match := arrayRange.FindStringSubmatch(indices)
	if match == nil {
		return 0, "", nil, env.Invalid("--array", fmt.Sprintf("%q would leave runs out: tasks count from 0, as in --array=0-19 or --array=0-19%%4", indices))
	}
	last, _ := strconv.Atoi(match[1]) // 0 if there is none
	return last + 1, "--array=" + indices, others, nil
}

// Submit queues the job for the study in dir, which every node must see. The jobs run copies of
// this program and of the config, so neither can change or vanish while they wait.
func (j Job) Submit(ctx context.Context, dir string) (*Submission, error) {
	tasks, array, options, err := j.array()
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	folder := filepath.Join(dir, "slurm")
	submission := &Submission{Tasks: tasks, Script: filepath.Join(folder, "train.sh")}
	reportScript := filepath.Join(folder, "report.sh")
	err = results.Locked(ctx, dir, func() error {
		command, err := j.pin(dir, folder)
		if err != nil {
			return err
		}
		shard := fmt.Sprintf(`--shard "$SLURM_ARRAY_TASK_ID/%d"`, tasks)
		return errors.Join(
			results.WriteFile(submission.Script, script(command, shard)),
			results.WriteFile(reportScript, script(command, "--conclude")))
	})
	if err != nil {
		return nil, err
	}

	// sbatch takes the last of two options, so the user's come after our defaults.
	defaults := func(suffix, log string) []string {
		return []string{
			"--job-name=" + results.Slug(j.Name) + suffix, "--requeue", "--open-mode=append",
			"--output=" + filepath.Join(strings.ReplaceAll(folder, "%", "%%"), log),
		}
	}
	if submission.Array, err = sbatch(ctx, slices.Concat(defaults("", "%A_%a.log"), options, []string{array, submission.Script})); err != nil {
		return nil, err
	}
	after := []string{"--dependency=afterany:" + submission.Array, reportScript}
	if submission.Report, err = sbatch(ctx, slices.Concat(defaults("-report", "%j-report.log"), options, after)); err != nil {
		return nil, fmt.Errorf("job array %s is queued, but not its report: %w", submission.Array, err)
	}
	return submission, nil
}

// pin copies the program and the config under names that their bytes give, and returns the
// command that trains with them.
func (j Job) pin(dir, folder string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(self)
	if err != nil {
		return nil, err
	}
	program := filepath.Join(folder, fmt.Sprintf("bin-%.4x", sha256.Sum256(binary)), "gridtruth")
	config := filepath.Join(dir, fmt.Sprintf("slurm-%.4x.yaml", sha256.Sum256(j.Config)))
	if err := os.MkdirAll(filepath.Dir(program), 0o777); err != nil {
		return nil, err
	}
	err = errors.Join(results.WriteFile(program, binary), os.Chmod(program, 0o755), results.WriteFile(config, j.Config))
	return append([]string{program, "train", config, "--out", dir}, j.Flags...), err
}

// script returns a batch script. It execs, so that Slurm's SIGTERM reaches the program and the
// program saves its checkpoints. The shell expands tail, and takes each word of command as text.
func script(command []string, tail string) []byte {
	text := "#!/bin/sh\nexec"
	for i, word := range command {
		text += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		if i == 1 { // after `train`, and before a --workers of the user's
			text += ` --workers "${SLURM_CPUS_PER_TASK:-1}"`
		}
	}
	return []byte(text + " " + tail + "\n")
}

// sbatch submits a job and returns its number.
func sbatch(ctx context.Context, arguments []string) (string, error) {
	output, err := exec.CommandContext(ctx, "sbatch", append([]string{"--parsable"}, arguments...)...).Output()
	if refusal := new(exec.ExitError); errors.As(err, &refusal) {
		return "", fmt.Errorf("sbatch refused the job: %s", strings.TrimSpace(string(refusal.Stderr)))
	} else if err != nil {
		return "", err
	}
	// The number may be followed by ";cluster", and a site's wrapper may print before it.
	match := regexp.MustCompile(`(?m)^(\d+)(;.*)?$`).FindSubmatch(output)
	if match == nil {
		return "", fmt.Errorf("sbatch gave no job number, but %q", output)
	}
	return string(match[1]), nil
}
