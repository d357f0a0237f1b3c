//go:build !amd64 && !arm64

package sandbox

// nativeArch is zero where darn does not know all the calls that change files.
const nativeArch = 0

func addOlderTraps(map[int32]trap, bool) {}
