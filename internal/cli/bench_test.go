package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/darn/darn/internal/report"
	"github.com/darn/darn/internal/testenv"
)

func TestBenchResumesAfterKills(t *testing.T) {
	testenv.Need(t, "python3")
	const bugs = 16
	files := map[string]string{}
	for i := range bugs {
		dir := fmt.Sprintf("p-%d/", i)
		files[dir+"buggy.py"], files[dir+"fixed.py"] = "print(-1)", fmt.Sprintf("print(%d)", i)
		files[dir+"input1"], files[dir+"output1"] = "", fmt.Sprint(i)
	}
	data, private, temp := testenv.Project(t, files), t.TempDir(), t.TempDir()
	command := func() *exec.Cmd {
		cmd := exec.Command("darn", "bench", "runbugrun", "--data", data, "--check-only", "--parallel", "2", "--json")
		cmd.Env = append(os.Environ(), "TMPDIR="+temp, "DARN_CACHE_DIR="+private+"/cache", "DARN_STATE_DIR="+private+"/state", "DARN_CONFIG_DIR="+private)
		return cmd
	}
	announced := map[string]bool{}
	resultLine := regexp.MustCompile(`^\[\d+/\d+\] (\d+): valid`)
	isResult := func(line string) bool {
		match := resultLine.FindStringSubmatch(line)
		if match != nil {
			if announced[match[1]] {
				t.Errorf("the result of bug %s was lost, and made again", match[1])
			}
			announced[match[1]] = true
		}
		return match != nil
	}

	for round := range 4 {
		cmd := command()
		stderr, _ := cmd.StderrPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for lines, killed := bufio.NewScanner(stderr), false; lines.Scan(); {
			if isResult(lines.Text()) && !killed {
				time.Sleep(time.Duration(round) * 7 * time.Millisecond)
				killed = cmd.Process.Kill() == nil
			}
		}
		if err := cmd.Wait(); err == nil && round == 0 {
			t.Fatal("the run ended before it was killed")
		}
	}

	cmd := command()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	var summary report.Summary
	if err != nil || json.Unmarshal(output, &summary) != nil {
		t.Fatal(err, stderr.String())
	}
	for line := range strings.Lines(stderr.String()) {
		isResult(line)
	}
	if summary.Total != bugs || summary.Valid != bugs || summary.Errors != 0 || !strings.Contains(stderr.String(), "resuming") {
		t.Errorf("got %s\n%s", output, stderr.String())
	}
	left, _ := os.ReadDir(temp)
	for _, entry := range left {
		if strings.HasPrefix(entry.Name(), "darn-exports-") {
			t.Errorf("%s was left behind", entry.Name())
		}
	}
}
