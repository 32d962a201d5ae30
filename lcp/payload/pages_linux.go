package payload

import (
	"syscall"
	"unsafe"
)

// preferHugePages spares a large buffer most of its page faults.
func preferHugePages(b []byte) {
	const huge = 2 << 20
	if start := int(-uintptr(unsafe.Pointer(unsafe.SliceData(b))) % huge); len(b) >= start+huge {
		_ = syscall.Madvise(b[start:], syscall.MADV_HUGEPAGE) // it is only advice
	}
}
