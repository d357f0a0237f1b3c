package cc

import (
	"regexp"

	"github.com/darn/darn/internal/lang"
)

// Conventions are those of C and C++ projects.
var Conventions = lang.Conventions{
	Output:      []string{"build"},
	Generated:   []string{".pb"},
	ImportMarks: []string{"#include"},
	TestLibrary: regexp.MustCompile(`[<"/](gtest|gmock|catch2|doctest|CppUTest|CUnit|criterion|boost/test)/|[<"](catch\.hpp|doctest\.h|unity\.h|cmocka\.h)|<check\.h>`),
	Standing:    lang.PackagedIn("src", "include", "lib"),
}
