package terminal

// Heading sets one run off from the one before.
func (t Terminal) Heading(text string) {
	t.line(plain, "")
	t.line(bold, "── %s", text)
}

// Prompt says what can be done next.
func (t Terminal) Prompt(text string) { t.line(cyan, "%s", text) }
