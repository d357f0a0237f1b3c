package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/research/runstore"
)

type object = map[string]any

func jsonLines(objects ...object) (lines string) {
	for _, o := range objects {
		text, _ := json.Marshal(o)
		lines += string(text) + "\n"
	}
	return lines
}

// python never ends on a worker that has HOLD=yes, which can so be killed in the middle of a bug.
func python(expression string) string {
	return "import os, time\nif os.getenv('HOLD') == 'yes': time.sleep(3600)\nn = int(input())\nprint(" + expression + ")\n"
}

func php(expression string) string { return "<?php $n = (int)fgets(STDIN); echo " + expression + ";\n" }

func fixture(t *testing.T) string {
	bug := func(id int, buggy, fixed string) object {
		return object{"id": id, "problem_id": "double", "buggy_code": buggy, "fixed_code": fixed}
	}
	test := func(id int, problem, input, output string) object {
		return object{"id": id, "problem_id": problem, "input": input, "output": output}
	}
	attempt := func(problem, status, expression string) object {
		return object{"problem_id": problem, "user_id": "u", "language": "php", "status": status, "code": php(expression)}
	}
	files := map[string]string{
		"candidates.jsonl": jsonLines(object{"id": 3, "preds": []string{php("$n"), php("$n + $n")}}),
	}
	for _, machine := range []string{"here", "there", "stale"} {
		files[machine+"/python_test0.jsonl"] = jsonLines(bug(1, python("n + 2"), python("n * 2")), bug(2, python("n + n"), python("n * 2")))
		files[machine+"/php_test0.jsonl"] = jsonLines(bug(3, php("$n + 2"), php("$n * 2")))
		files[machine+"/tests_all.jsonl"] = jsonLines(test(1, "double", "3", "6"), test(2, "double", "5", "10"))
		files[machine+"-judge/tests.jsonl"] = jsonLines(test(1, "double", "3", "6"), test(2, "square", "3", "9"))
		files[machine+"-judge/submissions.jsonl"] = jsonLines(attempt("double", "WA", "$n + 2"), attempt("double", "AC", "$n * 2"),
			attempt("square", "WA", "$n + $n"), attempt("square", "AC", "$n * $n"))
	}
	files["stale/tests_all.jsonl"] = jsonLines(test(1, "double", "3", "6"))
	return testenv.Project(t, files)
}

func (s site) results(name string) (results []runstore.Result, header runstore.Header) {
	store, err := runstore.Open(filepath.Join(s.dir, name))
	if err != nil {
		s.Fatal(err)
	}
	defer store.Close()
	for result, err := range store.Results() {
		if err != nil {
			s.Fatal(err)
		}
		results = append(results, result)
	}
	return results, store.Header
}

func (s site) sameRuns(local, clustered string, statuses ...string) {
	s.Helper()
	want, wantHeader := s.results(local)
	got, gotHeader := s.results(clustered)
	if !slices.EqualFunc(got, statuses, func(r runstore.Result, status string) bool { return r.Status == status }) {
		s.Errorf("the results are %+v, want %s", got, statuses)
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(runstore.Result{}, "Seconds", "Timing")); diff != "" {
		s.Errorf("the results differ (-local +cluster):\n%s", diff)
	}
	if diff := cmp.Diff(wantHeader, gotHeader, cmpopts.IgnoreFields(runstore.Header{}, "Machine", "Started")); diff != "" {
		s.Errorf("the headers differ (-local +cluster):\n%s", diff)
	}
}

func (s site) someUnitRuns(server client.Client) bool {
	for unit, err := range list(s.Context(), server, openQuery(unitType, jobID(""))) {
		if err != nil {
			return false
		}
		state, _ := describe(s.Context(), server, unit.Execution.WorkflowId, "")
		for _, activity := range state.GetPendingActivities() {
			if strings.Contains(unit.Execution.WorkflowId, "/python/") && activity.State == enums.PENDING_ACTIVITY_STATE_STARTED {
				return true
			}
		}
	}
	return false
}

func TestClusterMatchesLocalRunsThroughFailures(t *testing.T) {
	testenv.Need(t, "temporal", "python3", "php")
	s := newSite(t, fixture(t))
	const (
		bench  = "bench runbugrun --data here --max-candidates 150 --timeout 30m --test-timeout 30m --env HOLD --out "
		eval   = "eval runbugrun --data here candidates.jsonl --test-timeout 30m --out "
		build  = "corpus build --data here-judge --test-timeout 30m --out "
		submit = "darn-cluster submit --worker-timeout 4s "
	)
	local := []*process{s.start("darn " + bench + "local.db"), s.start("darn " + eval + "local-eval.db"), s.start("darn " + build + "local-set")}
	temporal, server := s.startServer()

	s.start("darn-cluster worker --data runbugrun=there --data submissions=there-judge --lang php")
	doomed := s.start("HOLD=yes darn-cluster worker --data runbugrun=there --lang python")
	first := s.start(submit + bench + "cluster.db")
	first.says("[1/3] 3: fixed")
	s.until("the worker is busy", func() bool { return s.someUnitRuns(server) })
	s.until("the status shows what is left", func() bool {
		return regexp.MustCompile(`python +2 +1`).MatchString(s.start("darn-cluster status").exits(0))
	})
	first.stop(os.Interrupt)
	first.exits(130)

	second := s.start(submit + bench + "cluster.db")
	second.says("2 to do")
	doomed.stop(os.Kill)
	temporal.stop(os.Kill)
	_, server = s.startServer()

	stale := s.start("darn-cluster worker --data runbugrun=stale --lang python")
	second.says("stale is not the submitter's data")
	stale.stop(os.Interrupt)
	s.start("darn-cluster worker --data runbugrun=there --lang python")
	if kept := regexp.MustCompile(`\[\d/3\]`).FindAllString(second.exits(0), -1); len(kept) != 2 {
		t.Errorf("the second submission kept %q, want two results", kept)
	}

	// The worker for PHP has lived through the restart.
	for _, p := range append(local, s.start(submit+eval+"cluster-eval.db"), s.start(submit+build+"cluster-set")) {
		p.exits(0)
	}
	s.sameRuns("local.db", "cluster.db", runstore.Fixed, runstore.Invalid, runstore.Fixed)
	s.sameRuns("local-eval.db", "cluster-eval.db", runstore.Fixed)
	s.start("darn report cluster.db").exits(0)
	s.start("diff -r local-set cluster-set").exits(0)
	s.start(`grep -q "paired":.2 cluster-set/curation.json`).exits(0)

	const longestHistory = 17 + 6*maxLosses + 50 // with room for workflow tasks that time out
	for unit, err := range list(t.Context(), server, fmt.Sprintf("WorkflowType = '%s'", unitType)) {
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%s: %d events, %d bytes", unit.Execution.WorkflowId, unit.HistoryLength, unit.HistorySizeBytes)
		if unit.HistoryLength > longestHistory {
			t.Errorf("%s has %d events", unit.Execution.WorkflowId, unit.HistoryLength)
		}
	}

	unwanted := s.start(submit + "corpus build --data here-judge --out other-set --max-changes 1 --namespace missing")
	unwanted.says("--namespace")
	if err := os.Rename(filepath.Join(s.dir, "stale/php_test0.jsonl"), filepath.Join(s.dir, "stale/ruby_test0.jsonl")); err != nil {
		t.Fatal(err)
	}
	unwanted = s.start(submit + "bench runbugrun --data stale --lang ruby")
	unwanted.says("no worker takes runbugrun/ruby")
	s.start("darn-cluster cancel " + regexp.MustCompile(`job (\w+):`).FindStringSubmatch(unwanted.output())[1]).exits(0)
	unwanted.says("the job was canceled")
	s.until("no job is left", func() bool { return strings.Contains(s.start("darn-cluster status --json").exits(0), `"jobs":[]`) })
}

func TestRefusals(t *testing.T) {
	s := newSite(t, fixture(t))
	const bench = "submit bench runbugrun --data here "
	for line, want := range map[string]string{
		bench + "--model replay:none":             "a cluster asks no model",
		bench + "--strategy think":                "a cluster asks no model",
		bench + "--env KEY=secret":                "would be stored on the server",
		bench + "--jobs 2":                        "darn-cluster worker",
		"worker --data here":                      "SUITE=DIR",
		"worker --data runbugrun=here --lang ada": "ada",
		"cancel x'y":                              "one job's id",
	} {
		if got := s.start("darn-cluster " + line).exits(2); !strings.Contains(got, want) {
			t.Errorf("%s says %q, want %q", line, got, want)
		}
	}
	for _, line := range []string{"--version", "man", "completion bash", "completion zsh", "completion fish"} {
		if got := s.start("darn-cluster " + line).exits(0); !strings.Contains(got, "cluster") {
			t.Errorf("%s prints %q", line, got)
		}
	}
}

func TestOnlyDarnClusterLinksTemporal(t *testing.T) {
	for program, want := range map[string]bool{"../../../cmd/darn": false, "../../..": false, "../../../cmd/darn-cluster": true} {
		packages, err := exec.Command("go", "list", "-deps", program).Output()
		if got := strings.Contains(string(packages), "go.temporal.io/"); err != nil || got != want {
			t.Errorf("%s links Temporal: %t, want %t (%v)", program, got, want, err)
		}
	}
}
