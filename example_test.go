package darn_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/darn/darn"
)

func ExampleFix() {
	result, err := darn.Fix(context.Background(), "examples/leap/leap.c", darn.Options{Cases: "examples/leap/cases"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, result.Fixed)
	for line := range strings.Lines(result.Patch) {
		if strings.HasPrefix(line, "+ ") {
			fmt.Print(line)
		}
	}
	// Output:
	// fixed [1600-02 1900-02 2000-02 2100-02]
	// +    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}
