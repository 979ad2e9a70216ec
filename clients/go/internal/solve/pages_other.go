//go:build !linux

package solve

func useHugePages[Item any]([]Item) {}
