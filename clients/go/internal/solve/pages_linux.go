package solve

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"proofmill/internal/curve"
)

// useHugePages asks for them wherever whole ones fit. The solver's reads are scattered, so with small pages most of
// them would miss the TLB. The values do not change, and a refusal costs only time.
func useHugePages[Item any](items []Item) {
	const pageBytes = 2 << 20
	memory := curve.Reinterpret[byte](items)
	skipped := int(-uintptr(unsafe.Pointer(unsafe.SliceData(memory))) % pageBytes)
	if pages := (len(memory) - skipped) / pageBytes; pages > 0 {
		_ = unix.Madvise(memory[skipped:][:pages*pageBytes], unix.MADV_HUGEPAGE)
		_ = unix.Madvise(memory[skipped:][:pages*pageBytes], unix.MADV_COLLAPSE)
	}
}
