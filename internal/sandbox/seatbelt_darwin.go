package sandbox

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// layers are the means by which a copy is confined.
type layers struct{ Seatbelt bool }

func (l layers) silent() bool { return l.Seatbelt }

// offeredLayers lists what to try, the best first.
func offeredLayers() []layers { return []layers{{Seatbelt: true}, {}} }

// A guard starts commands under sandbox-exec, which tells it of no denials.
type guard struct {
	profile string
	seen    ledger
}

func (g *guard) confine(plan setup) error {
	if plan.Policy == nil || !plan.Policy.Layers.Seatbelt {
		return nil
	}
	sockets, err := exec.CommandContext(context.Background(), "/usr/sbin/netstat", "-an").Output()
	if err != nil {
		return fmt.Errorf("listing the local servers: %w", err)
	}
	g.profile = seatbeltProfile(plan.Policy, string(sockets))
	return nil
}

// command sets the loader's variables again, since macOS keeps them from its own programs.
func (g *guard) command(program string, argv, env []string) (string, []string) {
	if g.profile == "" {
		return program, argv
	}
	const sandboxExec = "/usr/bin/sandbox-exec"
	wrapper := []string{sandboxExec, "-p", g.profile}
	if loader := slices.DeleteFunc(slices.Clone(env), func(pair string) bool { return !strings.HasPrefix(pair, "DYLD_") }); len(loader) > 0 {
		wrapper = slices.Concat(wrapper, []string{"/usr/bin/env"}, loader)
	}
	return sandboxExec, slices.Concat(wrapper, []string{program}, argv[1:])
}

func (*guard) cleanUp() {}

func mayAnswer(Denial) bool { return true }

// receiving matches the rows of netstat -an that have a local port and no peer.
var receiving = regexp.MustCompile(`(?m)^(tcp|udp)\S*\s+\d+\s+\d+\s+\S*\.(\d+)\s+\*\.\*`)

// seatbeltProfile writes the policy for sandbox-exec, where the last rule that
// matches wins. No rule can say whose a port is, so it denies those in use now.
func seatbeltProfile(p *policy, netstat string) string {
	var profile strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	each := func(format string, paths ...string) {
		for _, path := range paths {
			fmt.Fprintf(&profile, format+"\n", `(subpath "`+quote.Replace(path)+`")`)
		}
	}
	profile.WriteString(`(version 1)
(allow default)
(deny signal)
(allow signal (target same-sandbox))
(deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|u?random|ptmx|tty.*|fd/[0-9]+|std(out|err)|dtracehelper)$"))
`)
	each("(allow file-write* %s)", p.Granted...)
	each("(deny file-write* %s)", p.Original)
	each("(allow file-write* %s)", slices.DeleteFunc(slices.Clone(p.Granted), func(path string) bool { return !within(p.Original, path) })...)
	each("(allow file-write* %s)", p.Own...)
	if p.Network {
		return profile.String()
	}
	profile.WriteString("(deny network-outbound)\n(allow network-outbound (remote ip \"localhost:*\"))\n")
	each("(allow network-outbound (remote unix-socket %s))", p.Own...)
	for _, row := range receiving.FindAllStringSubmatch(netstat, -1) {
		fmt.Fprintf(&profile, "(deny network-outbound (remote %s \"localhost:%s\"))\n", row[1], row[2])
	}
	return profile.String()
}
