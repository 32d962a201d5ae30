package engine

import "golang.org/x/sys/unix"

func flushVolume(fd int) error { return unix.Syncfs(fd) }
