package memory

import (
	"math"
	"os"
	"path"
	"regexp"
	"strconv"

	"golang.org/x/sys/unix"
)

// systemFree returns the least of what the kernel has free, what the process's resource limits
// leave, and what the limits of its control groups leave, which is how containers and Slurm set theirs.
// Resource limits count the idle heap as used, though it is there to be used again.
func systemFree(idleHeap int64) int64 {
	least := int64(math.MaxInt64)
	if free, found := numberIn("/proc/meminfo", `MemAvailable:\s*(\d+)`); found {
		least = free << 10
	}
	for resource, usage := range map[int]string{unix.RLIMIT_AS: "VmSize", unix.RLIMIT_DATA: "VmData"} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil && limit.Cur < math.MaxInt64 {
			used, _ := numberIn("/proc/self/status", usage+`:\s*(\d+)`)
			least = min(least, int64(limit.Cur)-(used<<10-idleHeap))
		}
	}
	resident, _ := numberIn("/proc/self/status", `RssAnon:\s*(\d+)`)
	groups, _ := os.ReadFile("/proc/self/cgroup") // without it, there are none
	for _, match := range regexp.MustCompile(`(?m)^\d+:(|memory):(/.*)$`).FindAllStringSubmatch(string(groups), -1) {
		file := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[match[1]]
		for group, below := match[2], ""; group != below; group, below = path.Dir(group), group {
			if limit, found := numberIn(path.Join("/sys/fs/cgroup", match[1], group, file), `^(\d+)`); found {
				least = min(least, limit-resident<<10)
			}
		}
	}
	return least
}

// numberIn returns the number that the pattern's group matches in a file, if there is one.
func numberIn(file, pattern string) (int64, bool) {
	text, _ := os.ReadFile(file) // a missing file matches nothing
	match := regexp.MustCompile(pattern).FindSubmatch(text)
	if match == nil {
		return 0, false
	}
	number, err := strconv.ParseInt(string(match[1]), 10, 64)
	return number, err == nil
}
