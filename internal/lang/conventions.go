package lang

import (
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/source"
)

// Conventions say how a language's projects are laid out, so that their own
// code can be told from the tests' side, from dependencies and from build output.
type Conventions struct {
	// Vendored names the folders that hold dependencies or caches. So does any
	// folder with a file called VendorMarker.
	Vendored     []string
	VendorMarker string
	// Output names the folders, at the top of a project, that builds write.
	// Generated lists what tools put before a file's ending, such as ".min".
	Output, Generated []string

	// ImportMarks lists texts of which each line that imports something has one.
	ImportMarks []string
	// TestLibrary matches such a line if it brings in a library for tests.
	TestLibrary *regexp.Regexp
	// Declares is for languages in which files use each other's names with no
	// import of the file itself. It lists those names, without parsing. It may be nil.
	Declares func(*source.File) []string
	// Standing says how a file stands in the project's packaging.
	Standing func(Manifests, *source.File) Standing
}

// A Standing is what packaging and folders say of a file.
type Standing int

// The standings.
const (
	Loose       Standing = iota // nothing says that it is part of the product
	Packaged                    // it is among the product's files
	Exported                    // the packaging names it for users
	Development                 // the packaging says that it is only for development
)

// Manifests returns the text and the folder of the nearest file called name that
// is beside or above the file at path. The text is empty if there is none.
type Manifests func(path, name string) (text, folder string)

// PackagedIn returns a Standing for which all under the named folders is Packaged.
func PackagedIn(folders ...string) func(Manifests, *source.File) Standing {
	return func(_ Manifests, file *source.File) Standing {
		if slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains("/"+file.Path, "/"+folder+"/") }) {
			return Packaged
		}
		return Loose
	}
}
