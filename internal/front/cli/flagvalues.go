package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// A duration is a flag that takes 90s or 2m, or a plain number of seconds.
type duration time.Duration

func (d *duration) Type() string { return "duration" }

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	parsed, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || parsed <= 0 {
		return errors.New("it must be a time above zero, such as 30s or 2m")
	}
	*d = duration(parsed)
	return nil
}

// A natural is a flag that takes a whole number above zero.
type natural int

func (n *natural) Type() string   { return "int" }
func (n *natural) String() string { return strconv.Itoa(int(*n)) }

func (n *natural) Set(text string) error {
	parsed, err := strconv.Atoi(text)
	if err != nil || parsed < 1 {
		return errors.New("it must be a whole number above zero")
	}
	*n = natural(parsed)
	return nil
}

// A bounded is a flag that takes a whole number in a range.
type bounded struct {
	value       *int
	least, most int
}

func (b bounded) Type() string   { return "int" }
func (b bounded) String() string { return strconv.Itoa(*b.value) }

func (b bounded) Set(text string) error {
	parsed, err := strconv.Atoi(text)
	switch {
	case err == nil && b.least <= parsed && parsed <= b.most:
		*b.value = parsed
		return nil
	case b.most == math.MaxInt:
		return fmt.Errorf("it must be a whole number of %d or more", b.least)
	}
	return fmt.Errorf("it must be a whole number from %d to %d", b.least, b.most)
}

// A choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) Type() string   { return "string" }
func (c choice) String() string { return *c.value }

func (c choice) Set(text string) error {
	if !slices.Contains(c.allowed, text) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = text
	return nil
}

// choiceFlag adds a flag whose default is the first of the allowed words.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, allowed ...string) {
	*value = allowed[0]
	cmd.Flags().Var(choice{value, allowed}, name, usage+": "+strings.Join(allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

func asStrings[S ~string](values []S) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}
