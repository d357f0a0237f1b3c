package runstore

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// The kinds of run.
const (
	Bench  = "bench"  // darn repairs the bugs
	Eval   = "eval"   // another tool's candidates are scored
	Check  = "check"  // the bugs are only checked
	Locate = "locate" // their suspects are only ranked
)

// A Header says how a run was made.
type Header struct {
	Kind  string `json:"kind"`
	Suite string `json:"suite"`
	Data  string `json:"data"`
	// Settings holds, by flag name, all that can change a result.
	Settings map[string]string `json:"settings"`
	// Candidates is a digest of the file that an Eval run scores.
	Candidates string `json:"candidates_digest,omitempty"`
	// Version is darn's own, and Build tells two builds of one version apart.
	Version string `json:"darn_version"`
	Build   string `json:"darn_build"`
	// Toolchains gives the version of each language's tools.
	Toolchains map[string]string `json:"toolchains"`
	// Isolation is the sandbox's mode, or several with " | " between them.
	Isolation string    `json:"isolation"`
	Machine   string    `json:"machine"`
	Started   time.Time `json:"started"`
}

// AddIsolation records that some of the run was made under other's isolation.
func (h *Header) AddIsolation(other Header) {
	const separator = " | "
	for mode := range strings.SplitSeq(other.Isolation, separator) {
		if mode != "" && !slices.Contains(strings.Split(h.Isolation, separator), mode) {
			h.Isolation = strings.TrimPrefix(h.Isolation+separator+mode, separator)
		}
	}
}

// conditions holds what, besides the toolchains, must be equal for results to
// belong to one run.
func (h Header) conditions() map[string]string {
	conditions := map[string]string{
		"the kind of run": h.Kind, "the suite": h.Suite, "--data": h.Data, "darn": h.Version + " " + h.Build,
		"the file of candidates": h.Candidates,
	}
	for name, value := range h.Settings {
		conditions["--"+name] = value
	}
	return conditions
}

// Key is a short name that is the same whenever a run could be resumed.
func (h Header) Key() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", h.conditions()))
	return fmt.Sprintf("%s-%s-%x", h.Kind, h.Suite, sum[:5])
}

// Differences lists, in plain words, why h and now are not the same run.
func (h Header) Differences(now Header) []string {
	before, after := h.conditions(), now.conditions()
	both := maps.Clone(before)
	maps.Copy(both, after)
	var differences []string
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if before[name] != after[name] {
			differences = append(differences, fmt.Sprintf("%s was %q and is now %q", name, before[name], after[name]))
		}
	}
	// A toolchain that is missing on either side has made no result.
	for _, language := range slices.Sorted(maps.Keys(h.Toolchains)) {
		if version, ok := now.Toolchains[language]; ok && version != h.Toolchains[language] {
			differences = append(differences, fmt.Sprintf("%s was %q and is now %q", language, h.Toolchains[language], version))
		}
	}
	return differences
}

// Digest stands for a setting that must be compared but not shown.
func Digest(value string) string {
	sum := sha256.Sum256([]byte(value))
	return fmt.Sprintf("sha256:%x", sum[:6])
}
