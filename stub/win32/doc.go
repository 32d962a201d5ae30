// Package win32 holds the few Win32 and COM helpers that the window and the
// system integration share. It is empty on other systems.
package win32
