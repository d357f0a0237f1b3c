package cli

import (
	"bufio"
	"encoding/json"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	kills    = flag.Int("kills", 4, "how often to kill each command")
	killSeed = flag.Uint64("kill-seed", 1, "the seed of the moments at which to kill")
)

func TestKilledFixCanBeFinishedOrUndone(t *testing.T) {
	m, random, began := newMachine(t), rand.New(rand.NewPCG(*killSeed, 0)), time.Now()
	fixed := m.repair()
	took, moments := time.Since(began), map[string]int{}
	for round := 0; round-moments["too late"] < *kills && round < 3**kills; round++ {
		m.remove("state")
		// Writing takes a moment of a whole run, so every other kill waits for it.
		delay, awaitWriting := time.Duration(random.Int64N(int64(took))), round%2 == 0
		if awaitWriting {
			delay = time.Duration(random.IntN(2000)) * time.Microsecond
		}
		killed := m.killFix(awaitWriting, delay)
		left, journaled := m.project(), m.hasJournal()
		for name, text := range buggyProject {
			if left[name] != text && left[name] != fixed[name] {
				t.Fatalf("round %d: %s holds %q", round, name, left[name])
			}
		}
		switch done := maps.Equal(left, fixed); {
		case !killed:
			moments["too late"]++
		case !journaled:
			moments["before writing"]++
		case done:
			moments["after writing"]++
		default:
			moments["while writing"]++
			if random.IntN(2) == 0 {
				m.succeed("apply")
				m.wantProject(fixed)
			}
		}
		if journaled {
			m.succeed("undo")
		}
		m.wantProject(buggyProject)
	}
	t.Log(moments)
}

func (m machine) hasJournal() bool {
	found, _ := filepath.Glob(m.path("state/projects/*/applied.json"))
	return found != nil
}

// killFix reports whether the kill came before the end.
func (m machine) killFix(awaitWriting bool, delay time.Duration) bool {
	cmd, ended := m.command(fixAndApply...), make(chan error, 1)
	m.check(cmd.Start())
	go func() { ended <- cmd.Wait() }()
	for awaitWriting && !m.hasJournal() && len(ended) == 0 {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(delay)
	_ = cmd.Process.Kill()
	err := <-ended
	if cmd.ProcessState.Exited() {
		m.check(err)
	}
	return !cmd.ProcessState.Exited()
}

func TestKilledBenchLosesNoResult(t *testing.T) {
	m := newMachine(t)
	m.killAndResume(checkSuite, "runs", "cache")
	if left, _ := filepath.Glob(m.path("tmp/darn-exports-*/*")); left != nil {
		t.Errorf("left behind: %q", left)
	}
}

func TestKilledLearnLosesNoExample(t *testing.T) {
	newMachine(t).killAndResume(learnPairs, "pool")
}

var newResult = regexp.MustCompile(`^\[\d+/\d+\] (\S+): (?:valid|learned)`)

// announced holds the bugs whose results darn has announced.
type announced map[string]bool

func (a announced) read(t *testing.T, line string) bool {
	match := newResult.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	if a[match[1]] {
		t.Errorf("the result of %s was lost, and made again", match[1])
	}
	a[match[1]] = true
	return true
}

// killAndResume kills a run a few times, lets it finish, and starts again without its folders.
func (m machine) killAndResume(args []string, folders ...string) {
	random, killed := rand.New(rand.NewPCG(*killSeed, 0)), 0
	for run := 0; killed < *kills && run < *kills; run++ {
		m.remove(folders...)
		results := announced{}
		for range min(4, *kills-killed) {
			if m.killAfter(args, results, random.IntN(3), time.Duration(random.IntN(15000))*time.Microsecond) {
				killed++
			}
		}
		m.finish(args, results)
	}
	m.Logf("%d kills", killed)
}

// killAfter waits for some new results and then a delay, and reports whether the kill came before the end.
func (m machine) killAfter(args []string, results announced, wanted int, delay time.Duration) bool {
	cmd := m.command(args...)
	stderr, err := cmd.StderrPipe()
	m.check(err)
	m.check(cmd.Start())
	var log strings.Builder
	for lines := bufio.NewScanner(stderr); ; {
		if wanted == 0 {
			time.Sleep(delay)
			_ = cmd.Process.Kill()
			wanted--
		}
		if !lines.Scan() {
			break
		}
		log.WriteString(lines.Text() + "\n")
		if results.read(m.T, lines.Text()) {
			wanted--
		}
	}
	if err := cmd.Wait(); err != nil && cmd.ProcessState.Exited() {
		m.Fatalf("%v\n%s", err, &log)
	}
	return !cmd.ProcessState.Exited()
}

// finish runs bench or learn to its end, with a result for every bug and none made twice.
func (m machine) finish(args []string, results announced) {
	m.Helper()
	stdout, stderr := m.succeed(args...)
	for line := range strings.Lines(stderr) {
		results.read(m.T, line)
	}
	var summary struct{ Total, Valid, Learned, Known, Errors int }
	m.check(json.Unmarshal([]byte(stdout), &summary))
	if summary.Total != dataSize || summary.Valid+summary.Learned+summary.Known != dataSize || summary.Errors != 0 {
		m.Fatalf("got %s\n%s", stdout, stderr)
	}
}

func TestTwoDarnsInOneProject(t *testing.T) {
	m := newMachine(t)
	fixed := m.repair()
	for _, c := range []struct {
		args    []string
		want    map[string]string
		refusal string
	}{
		{fixAndApply, fixed, "already applied|has changed"},
		{[]string{"undo"}, buggyProject, "nothing to undo"},
		{[]string{"apply"}, fixed, "already applied"},
	} {
		var both sync.WaitGroup
		for range 2 {
			both.Go(func() {
				if stdout, stderr, status := m.run(c.args...); status != 0 && !regexp.MustCompile(c.refusal).MatchString(stderr) {
					t.Errorf("darn %s: status %d\n%s%s", c.args[0], status, stdout, stderr)
				}
			})
		}
		both.Wait()
		m.wantProject(c.want)
	}
}

func TestARecordingCutInItsFirstEntryIsResumed(t *testing.T) {
	m := newMachine(t)
	args := append([]string{"learn", "--record", "../calls.jsonl"}, learnPairs[1:]...)
	m.succeed(args...)
	m.check(os.Truncate(m.path("calls.jsonl"), 100))
	m.remove("pool")
	m.finish(args, announced{})
}
