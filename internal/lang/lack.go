package lang

import "regexp"

// A Lack is one way in which a language's tools say that a dependency is not installed.
type Lack struct {
	// Pattern matches the message. Its group, if it has one, is the dependency's name.
	Pattern *regexp.Regexp
	// Installs lists commands that mend it. The first whose manifest the project has is given.
	Installs []Install
}

// An Install is a command, in which $NAME stands for the dependency.
type Install struct {
	// Manifest is a file at the project's top, or "" for any project. With Names, it must mention the dependency.
	Manifest string
	Names    bool
	Command  string
}
