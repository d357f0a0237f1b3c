// Package java holds all that is particular to Java.
//
// It has three runners: program for a single file, plainJUnit for a project with
// no build file, and build for Maven and Gradle. All screen through a server.
package java

import "github.com/darn/darn/internal/lang"

// Language is Java.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "java" }

// Extensions implements lang.Language.
func (Language) Extensions() []string { return []string{".java"} }

// Tools implements lang.Language.
func (Language) Tools() []lang.Tool {
	return []lang.Tool{
		{Command: "javac", VersionArgs: []string{"-version"}, Install: "Install a JDK: apt install default-jdk, or brew install openjdk."},
		{Command: "java", VersionArgs: []string{"-version"}, Install: "Install a JDK: apt install default-jdk, or brew install openjdk."},
	}
}
