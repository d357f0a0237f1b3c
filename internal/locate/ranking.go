// Package locate ranks the places where a fault may be.
package locate

// A Ranking orders the search. It never cuts it off, unless the user said
// where the fault is.
type Ranking struct {
	// Lines holds every line of code that may be edited, likeliest first. In a
	// large project, files that nothing points to are only in Files.
	Lines []Line `json:"lines"`
	// Functions is likeliest first. Code outside any function counts as one
	// function of its file, with an empty name.
	Functions []Function `json:"functions"`
	// Files lists every file that may be edited, likeliest first.
	Files []string `json:"files"`
	// Given says that the user gave the location, and the ranking holds nothing else.
	Given bool `json:"given,omitempty"`
}

// A Line is one suspect line.
type Line struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	// Code is the line's text without its indentation.
	Code string `json:"code"`
	// Score is in [0, 1]. It is 0 only where coverage shows that no failing test came.
	Score   float64  `json:"score"`
	Reasons []string `json:"reasons,omitempty"`
}

// A Function is one suspect function.
type Function struct {
	Path      string  `json:"path"`
	Name      string  `json:"name"`
	FirstLine int     `json:"first_line"`
	LastLine  int     `json:"last_line"`
	Score     float64 `json:"score"`
	// Outside marks the entry for the code of a file that is in no function.
	Outside bool `json:"outside,omitempty"`
}
