package slurm

import (
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestArrayComesFromTheRunsOrTheUser(t *testing.T) {
	for _, c := range []struct {
		runs    int
		options string
		tasks   int
		array   string
	}{
		{1, "-p cpu", 1, "0-0"},
		{20, "-p cpu", 20, "0-19"},
		{6000, "-p cpu", 100, "0-99"},
		{20, "-p cpu --array=0-3%2", 4, "0-3%2"},
		{20, "--array 0-3 -p cpu", 4, "0-3"},
		{20, "-p cpu -a 0-7", 8, "0-7"},
		{20, "-a0 -p cpu", 1, "0"},
	} {
		tasks, array, others, err := Job{Runs: c.runs, Options: strings.Fields(c.options)}.array()
		if err != nil || tasks != c.tasks || array != "--array="+c.array || !slices.Equal(others, []string{"-p", "cpu"}) {
			t.Errorf("%+v gives %d, %s, %q, %v", c, tasks, array, others, err)
		}
	}
	for _, option := range []string{"--array=1-4", "--array=0,2", "--array=0-8:2", "--array"} {
		if _, _, _, err := (Job{Runs: 20, Options: []string{option}}).array(); err == nil {
			t.Errorf("%s would leave runs out, and was accepted", option)
		}
	}
}

func TestScriptKeepsAFolderNameAsText(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("batch scripts are for a POSIX shell")
	}
	const folder = "it's $HOME; `echo no` \"*\"\nend"
	shell := exec.Command("/bin/sh", "-c", string(script([]string{"printf", "[%s]", folder}, `"$SLURM_ARRAY_TASK_ID/4"`)))
	shell.Env = append(shell.Environ(), "SLURM_ARRAY_TASK_ID=3", "SLURM_CPUS_PER_TASK=2")
	got, err := shell.Output()
	if want := "[--workers][2][" + folder + "][3/4]"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
