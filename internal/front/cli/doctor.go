package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/front/doctor"
)

func newDoctorCommand() *cobra.Command {
	var target subjectFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:         "doctor [PATH]",
		Short:       "Say what was detected, what is missing and how to get it",
		Args:        atMost(1),
		Annotations: map[string]string{readsProject: "yes"},
		RunE: func(cmd *cobra.Command, args []string) error {
			target.spec.Path = pathArgument(args)
			diagnosis, err := doctor.Diagnose(cmd.Context(), target.spec)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), diagnosis)
			}
			printDiagnosis(cmd.OutOrStdout(), diagnosis)
			return nil
		},
	}
	target.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func printDiagnosis(w io.Writer, d doctor.Diagnosis) {
	row := func(name, format string, args ...any) {
		fmt.Fprintf(w, "  %-11s %s\n", name, fmt.Sprintf(format, args...))
	}
	fmt.Fprintf(w, "darn %s\n\nToolchains\n", d.Version)
	for _, t := range d.Toolchains {
		if t.Missing != "" {
			row(t.Language, "missing: %s. %s", t.Missing, t.Next)
		} else {
			row(t.Language, "%s", t.Version)
		}
	}
	fmt.Fprintln(w, "\nSandbox")
	row("mode", "%s", d.Sandbox.Mode)
	if d.Sandbox.Reason != "" {
		row("because", "%s", d.Sandbox.Reason)
	}
	for _, promise := range d.Sandbox.NotEnforced {
		row("unenforced", "%s", promise)
	}
	if d.Sandbox.Unconfined != "" {
		row("problem", "altered code runs only with --unconfined: %s", d.Sandbox.Unconfined)
	}
	fmt.Fprintln(w, "\nProject")
	p := d.Project
	if p.Problem != "" {
		row("problem", "%s", p.Problem)
		row("next", "%s", p.Next)
		return
	}
	yes := map[bool]string{true: "yes", false: "no"}
	row("folder", "%s", p.Root)
	row("tests", "%s", p.Command)
	row("files", "%d that may be edited, %d of tests", p.Sources, p.Tests)
	row("fast path", "%s", yes[p.FastPath])
	row("coverage", "%s", yes[p.Coverage])
	for _, note := range p.Notes {
		row("note", "%s", note)
	}
}
