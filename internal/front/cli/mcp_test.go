package cli

import (
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
)

// useOwnFolders keeps the commands that a test starts from the user's own state.
func useOwnFolders(t *testing.T) {
	for _, name := range []string{"DARN_CACHE_DIR", "DARN_STATE_DIR", "DARN_CONFIG_DIR"} {
		t.Setenv(name, t.TempDir())
	}
}

// TestMCP drives the real server with the official TypeScript client.
func TestMCP(t *testing.T) {
	testenv.Need(t, "python3")
	useOwnFolders(t)
	client := testenv.Node(t, "testdata/mcp_client.cjs", "@modelcontextprotocol/sdk")
	client.Args = append(client.Args, testenv.Project(t, nil))
	if out, err := client.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
