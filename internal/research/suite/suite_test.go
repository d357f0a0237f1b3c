package suite_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project/git"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/research/suite/commits"
	"github.com/darn/darn/internal/research/suite/defects4j"
)

func numbered(count int) suite.List {
	var bugs suite.List
	for i := range count {
		bugs = append(bugs, suite.Bug{Info: suite.Info{
			ID: fmt.Sprint(i), Problem: fmt.Sprint("p", i/2), Language: []string{"c", "go"}[i%2], Split: "test",
		}})
	}
	return bugs
}

func chosen(t *rapid.T, bugs suite.List, filter suite.Filter) []string {
	selection, err := (&suite.Data{Reader: bugs}).Select(t.Context(), filter)
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for bug := range selection.Bugs(t.Context()) {
		ids = append(ids, bug.ID)
	}
	if len(ids) != selection.Len() {
		t.Fatalf("Len is %d, but there are %d bugs", selection.Len(), len(ids))
	}
	slices.Sort(ids)
	return ids
}

func TestSamplesNestAndShardsPartitionThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bugs := numbered(rapid.IntRange(0, 40).Draw(t, "bugs"))
		filter := suite.Filter{Limit: rapid.IntRange(1, 50).Draw(t, "limit"), Seed: rapid.Uint64().Draw(t, "seed")}
		sample := chosen(t, bugs, filter)
		if len(sample) != min(filter.Limit, len(bugs)) {
			t.Fatalf("the sample has %d bugs", len(sample))
		}
		if shuffled := rapid.Permutation(bugs).Draw(t, "order"); !slices.Equal(sample, chosen(t, shuffled, filter)) {
			t.Fatal("the sample depends on the order of the data")
		}
		larger := chosen(t, bugs, suite.Filter{Limit: filter.Limit + 3, Seed: filter.Seed})
		if slices.ContainsFunc(sample, func(id string) bool { return !slices.Contains(larger, id) }) {
			t.Fatal("a larger sample lacks a bug of the smaller one")
		}
		var joined []string
		filter.Shard.Count = rapid.IntRange(1, 7).Draw(t, "shards")
		for filter.Shard.Index = 1; filter.Shard.Index <= filter.Shard.Count; filter.Shard.Index++ {
			joined = append(joined, chosen(t, bugs, filter)...)
		}
		if slices.Sort(joined); !slices.Equal(joined, sample) {
			t.Fatalf("the shards hold %v, not %v", joined, sample)
		}
	})
}

func TestFilters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bugs := numbered(2 * rapid.IntRange(20, 30).Draw(t, "problems"))
		dev, rest := chosen(t, bugs, suite.Filter{Part: suite.Dev}), chosen(t, bugs, suite.Filter{Part: suite.Rest})
		if len(dev) == 0 || len(dev)%2 != 0 || len(dev)+len(rest) != len(bugs) {
			t.Fatalf("dev has %d bugs and rest %d", len(dev), len(rest))
		}
		if got := chosen(t, bugs, suite.Filter{Languages: []string{"go"}, IDs: map[string]bool{"1": true, "2": true}}); !slices.Equal(got, []string{"1"}) {
			t.Fatalf("got %v", got)
		}
		if got := chosen(t, bugs, suite.Filter{Split: "train"}); got != nil {
			t.Fatalf("got %v from another split", got)
		}
		if slices.Equal(chosen(t, bugs, suite.Filter{Limit: 10, Seed: 1}), chosen(t, bugs, suite.Filter{Limit: 10, Seed: 2})) {
			t.Fatal("the seed does not change the sample")
		}
	})
}

func TestPartOf(t *testing.T) {
	// By sha256sum, "1" starts with 0x6b, "3" with 0x4e and "98" with 0x29.
	for problem, want := range map[string]string{"1": suite.Rest, "3": suite.Dev, "98": suite.Dev, "Cli-20": suite.Dev} {
		if got := suite.PartOf(problem); got != want {
			t.Errorf("%s is in %s, want %s", problem, got, want)
		}
	}
}

func TestRepeatedIDIsRefused(t *testing.T) {
	_, err := (&suite.Data{Reader: append(numbered(9), numbered(5)[4])}).Select(t.Context(), suite.Filter{})
	if err == nil || !strings.Contains(err.Error(), "two bugs with the id 4") {
		t.Fatal(err)
	}
}

func TestBadShards(t *testing.T) {
	for _, text := range []string{"0/2", "3/2", "2", "a/b", "1/0", "-1/-1", "1/2/3"} {
		if _, err := suite.ParseShard(text); advice.Next(err) == "" {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestExportHoldsNothingButTheBug(t *testing.T) {
	task := suite.SingleProgram("a b/main.py", "bug\r\n\xe9", "the fix", []lang.Case{{ID: "1", Input: "x"}, {ID: "2", Input: "y\n"}})
	task.Files[".git/packed-refs"] = "history"
	task.HeldOut.Files = suite.Files{"held.py": "held out"}
	dir := t.TempDir()
	spec, err := task.Export(dir)
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	times := map[int64]bool{}
	err = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		paths, times[info.ModTime().UnixNano()] = append(paths, strings.TrimPrefix(path, dir)), true
		return err
	})
	if err != nil || !slices.Equal(paths, []string{"", "/a b", "/a b/main.py"}) || len(times) != 1 {
		t.Errorf("exported %q with %d different times: %v", paths, len(times), err)
	}
	if text, _ := os.ReadFile(spec.Path); string(text) != "bug\r\n\xe9" {
		t.Errorf("the program is %q", text)
	}
	if spec.Cases[0].Input != "x\n" || spec.Cases[1].Input != "y\n" || task.Spec.Cases[0].Input != "x" {
		t.Errorf("the inputs are %q, from %q", spec.Cases, task.Spec.Cases)
	}
	if _, err := suite.SingleProgram("../outside.py", "x", "", nil).Export(t.TempDir()); err == nil {
		t.Error("a file was exported outside its folder")
	}
}

func TestWithholdKeepsTheFailingCase(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cases := make([]lang.Case, rapid.IntRange(1, 20).Draw(t, "cases"))
		for i := range cases {
			cases[i].ID = fmt.Sprint(i)
		}
		keep, share := rapid.SampledFrom(cases).Draw(t, "keep"), rapid.Float64Range(0, 0.99).Draw(t, "share")
		task := suite.SingleProgram("p.c", "", "", cases).Withhold(share, rapid.Uint64().Draw(t, "seed"), keep.ID)
		seen, held := task.Spec.Cases, task.HeldOut.Cases
		if !slices.Contains(seen, keep) || len(seen)+len(held) != len(cases) || len(held) != int(share*float64(len(cases))) {
			t.Fatalf("the repair sees %v and not %v", seen, held)
		}
	})
}

func TestSecretsCoverLinksAndHistory(t *testing.T) {
	root := testenv.Project(t, map[string]string{"repo/.git/HEAD": "", "repo/bugs/a": "", "disk/big": ""})
	if err := os.Symlink(root+"/disk/big", root+"/repo/bugs/big"); err != nil {
		t.Fatal(err)
	}
	secrets := (&suite.Data{Path: root + "/repo/bugs"}).Secrets()
	for _, want := range []string{"/repo/bugs", "/disk/big", "/repo/.git"} {
		if !slices.Contains(secrets, root+want) {
			t.Errorf("%s is not among %q", want, secrets)
		}
	}
}

func TestSecretsCoverClonesThatLieElsewhere(t *testing.T) {
	testenv.Need(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	root := testenv.Project(t, map[string]string{
		"main/a.py": "", "list/commits.tsv": "repo\tfix_commit\tsource_file\nshop\tabcdef0\ta.py\n",
		"d4j/framework/projects/Cli/active-bugs.csv": "1,a,b,c,d\n", "d4j/project_repos/README": "",
	})
	for _, command := range []string{
		"init -q", "-c user.name=test -c user.email=test@example.com commit -q --allow-empty -m Start", "worktree add -q ../list/shop",
	} {
		if _, err := git.Output(t.Context(), root+"/main", strings.Fields(command)...); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(root+"/list/shop", root+"/d4j/project_repos/commons-cli.git"); err != nil {
		t.Fatal(err)
	}
	for folder, s := range map[string]suite.Suite{"/list": commits.Suite, "/d4j": defects4j.Suite} {
		data, err := s.Open(root + folder)
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range []string{"/list/shop", "/main/.git"} {
			if secrets := data.Secrets(); !slices.Contains(secrets, root+want) {
				t.Errorf("%s: %s is not among %q", s.Name, want, secrets)
			}
		}
	}
}
