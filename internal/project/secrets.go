package project

import (
	"strings"

	"github.com/darn/darn/internal/base/secret"
)

// Secrets lists what the subject's tests could show, and no report or prompt may.
func (s *Subject) Secrets() []string {
	// The command may set a variable, or pass a password.
	words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(s.Runner.Command()))
	return append(secret.Around(s.Root, s.Sandbox.Env), secret.InEnvironment(words)...)
}
