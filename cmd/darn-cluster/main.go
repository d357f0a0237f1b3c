// Darn-cluster runs darn's benchmarks and corpus builds on many machines.
package main

import (
	"os"

	"github.com/darn/darn/internal/research/cluster"
)

func main() { os.Exit(cluster.Main()) }
