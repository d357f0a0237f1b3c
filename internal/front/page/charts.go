package page

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/research/report"
)

// A barChart has a bar for each run in each group of a breakdown.
type barChart struct {
	Title  string
	Groups []barGroup
	// Hidden counts the smaller groups, which only the tables have.
	Hidden int
}

type barGroup struct {
	Name string
	Bars []bar
}

type bar struct {
	Run   string
	Color int
	report.Counts
}

const maxGroups = 12

func bars(dimension, title string, runs []series) barChart {
	chart := barChart{Title: title}
	index := map[string]int{}
	for _, run := range runs {
		for _, group := range run.By[dimension] {
			if _, seen := index[group.Name]; !seen {
				index[group.Name], chart.Groups = len(chart.Groups), append(chart.Groups, barGroup{Name: group.Name})
			}
			own := &chart.Groups[index[group.Name]]
			own.Bars = append(own.Bars, bar{run.Name, run.Color, group.Counts})
		}
	}
	if len(chart.Groups) > maxGroups {
		chart.Groups, chart.Hidden = chart.Groups[:maxGroups], len(chart.Groups)-maxGroups
	}
	return chart
}

// A curveChart shows the share of bugs that are fixed within some effort, which
// is on a logarithmic scale.
type curveChart struct {
	Title, Unit string
	Ticks       []tick
	Lines       []curve
}

type tick struct {
	Label string
	At    float64
}

type curve struct {
	Run   string
	Color int
	// Path is in a box of 100 by 100.
	Path   string
	Median string
}

// leastEffort is where the scale starts at the earliest.
const leastEffort = 0.01

func curves(title, unit string, runs []series, efforts func(series) []float64) curveChart {
	chart := curveChart{Title: title, Unit: unit}
	var all []float64
	for _, run := range runs {
		all = append(all, efforts(run)...)
	}
	if all == nil {
		return chart
	}
	low := math.Floor(math.Log10(max(slices.Min(all), leastEffort)))
	high := max(math.Ceil(math.Log10(max(slices.Max(all), leastEffort))), low+1)
	for power := low; power <= high; power++ {
		chart.Ticks = append(chart.Ticks, tick{powerOfTen(int(power)), (power - low) / (high - low)})
	}
	for _, run := range runs {
		if sorted := slices.Sorted(slices.Values(efforts(run))); sorted != nil {
			across := func(effort float64) float64 { return (math.Log10(max(effort, leastEffort)) - low) / (high - low) }
			median := strconv.FormatFloat(sorted[(len(sorted)-1)/2], 'f', -1, 64)
			chart.Lines = append(chart.Lines, curve{run.Name, run.Color, steps(sorted, run.Valid, across), median})
		}
	}
	return chart
}

func powerOfTen(power int) string {
	switch {
	case power < 3:
		return strconv.FormatFloat(math.Pow10(power), 'f', -1, 64)
	case power < 6:
		return powerOfTen(power-3) + "k"
	}
	return powerOfTen(power-6) + "M"
}

// steps draws a staircase with at most one step in each thousandth of its width.
func steps(sorted []float64, valid int, across func(float64) float64) string {
	var path strings.Builder
	path.WriteString("M0 100")
	column := func(i int) float64 { return math.Round(1000*across(sorted[i])) / 10 }
	for i := range sorted {
		if i == len(sorted)-1 || column(i) != column(i+1) {
			fmt.Fprintf(&path, "H%.1fV%.1f", column(i), 100-100*float64(i+1)/float64(valid))
		}
	}
	return path.String() + "H100"
}
