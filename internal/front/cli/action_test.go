package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
)

// A forge stands in for GitHub's API, and keeps what is posted to one pull request.
type forge struct {
	sync.Mutex
	posts map[string][]map[string]any
}

func (f *forge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.Lock()
	defer f.Unlock()
	kind := map[string]string{"/repos/o/r/issues/7/comments": "comments", "/repos/o/r/pulls/7/reviews": "reviews"}[r.URL.Path]
	post := map[string]any{"id": 1, "user": map[string]string{"type": "Bot"}}
	_ = json.NewDecoder(r.Body).Decode(&post)
	switch {
	case r.Header.Get("Authorization") != "Bearer a-token":
		w.WriteHeader(http.StatusForbidden)
	case r.Method == http.MethodPatch && r.URL.Path == "/repos/o/r/issues/comments/1":
		f.posts["comments"][0] = post
	case kind == "":
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodPost:
		f.posts[kind] = append(f.posts[kind], post)
	}
	_ = json.NewEncoder(w).Encode(append([]map[string]any{}, f.posts[kind]...))
}

func (f *forge) posted(kind string) (int, string) {
	f.Lock()
	defer f.Unlock()
	return len(f.posts[kind]), fmt.Sprint(f.posts[kind])
}

// TestAction runs the scripts of action.yml as a runner would.
func TestAction(t *testing.T) {
	testenv.Need(t, "python3", "node", "git", "bash")
	useOwnFolders(t)
	github := &forge{posts: map[string][]map[string]any{}}
	server := httptest.NewServer(github)
	defer server.Close()
	const name = "my max.py"
	root, temp := testenv.Project(t, withCases(name, "a, b = map(int, input().split())\nprint(min(a, b))\n")), t.TempDir()
	scripts, _ := filepath.Abs("../../../action")
	env := append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "RUNNER_TEMP="+temp, "GITHUB_OUTPUT="+temp+"/output", "GITHUB_STEP_SUMMARY="+temp+"/summary",
		"GITHUB_API_URL="+server.URL, "GITHUB_REPOSITORY=o/r", "GITHUB_EVENT_PATH="+temp+"/event", "INPUT_TOKEN=a-token",
		"INPUT_BINARY=darn", "INPUT_PATH="+name, "INPUT_TEST=", "INPUT_ARGS=--cases=cases\r\n\n  --protect=$(touch planted)\n")
	run := func(argv ...string) string {
		t.Helper()
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = root, env
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", argv, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	act := func(status string) string {
		t.Helper()
		run(scripts + "/fix.sh")
		outputs := regexp.MustCompile(`status=(\w+)\nreports=(.*)$`).FindStringSubmatch(run("cat", temp+"/output"))
		if outputs == nil || outputs[1] != status {
			t.Fatalf("the outputs are %q, want the status %s", outputs, status)
		}
		env = append(env, "REPORTS="+outputs[2])
		return outputs[2]
	}
	run("git", "init", "-q")
	run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-q", "--allow-empty", "-m", "Start")
	event := fmt.Sprintf(`{"pull_request": {"number": 7, "head": {"sha": %q}}}`, run("git", "rev-parse", "HEAD"))
	if err := os.WriteFile(temp+"/event", []byte(event), 0o644); err != nil {
		t.Fatal(err)
	}

	reports := act("fixed")
	for range 2 {
		run("node", scripts+"/comment.mjs")
	}
	if n, text := github.posted("comments"); n != 1 || !strings.Contains(text, "+print(max(a, b))") {
		t.Errorf("the comments are %s", text)
	}
	if n, text := github.posted("reviews"); n != 1 || !strings.Contains(text, "[map[body:```suggestion\nprint(max(a, b))\n``` line:2 path:my max.py side:RIGHT]]") {
		t.Errorf("the reviews are %s", text)
	}
	if out := run("env", "INPUT_TOKEN=a-fork's", "node", scripts+"/comment.mjs"); !strings.HasPrefix(out, "::warning::") {
		t.Errorf("without permission: %s", out)
	}

	run("git", "apply", reports+"/darn.patch")
	act("passing")
	run("node", scripts+"/comment.mjs")
	if n, text := github.posted("comments"); n != 1 || !strings.Contains(text, "Nothing to fix") {
		t.Errorf("the comments are %s", text)
	}
	for i, name := range []string{"GITHUB_WORKFLOW", "GITHUB_JOB", "MATRIX", "INPUT_TEST", "INPUT_ARGS"} {
		run("env", name+"=another", "REPORTS="+reports, "node", scripts+"/comment.mjs")
		if n, _ := github.posted("comments"); n != i+2 {
			t.Fatalf("another %s got no comment of its own", name)
		}
	}
	if _, err := os.Stat(filepath.Join(root, "planted")); err == nil {
		t.Error("a shell read the arguments")
	}
}
