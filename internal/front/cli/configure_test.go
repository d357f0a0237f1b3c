package cli

import (
	"testing"

	"github.com/darn/darn/internal/front/config"
)

func TestSubmitRefusesJobsOnlyIfTyped(t *testing.T) {
	t.Setenv("DARN_JOBS", "4")
	for _, args := range [][]string{nil, {"--jobs", "4"}} {
		flags := new(benchCommand).command().Flags()
		if err := flags.Parse(args); err != nil {
			t.Fatal(err)
		}
		if err := config.Fill(flags, nil); err != nil || !flags.Changed("jobs") {
			t.Fatalf("%q: jobs was not set: %v", args, err)
		}
		if err := refuseLocalFlags(flags); (err != nil) != (args != nil) {
			t.Errorf("%q: %v", args, err)
		}
	}
}
