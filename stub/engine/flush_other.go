//go:build !linux && !windows

package engine

import "syscall"

// flushVolume exists so that the builder compiles here. No installer runs here.
func flushVolume(int) error { return syscall.Sync() }
