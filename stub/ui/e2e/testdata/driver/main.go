//go:build windows

// Driver stands in for the user's eyes and hands under Wine. It reads one order
// a line, carries it out on the front dialog, and answers with one line of JSON
// that describes that dialog.
//
// With arguments it is a hook or an app instead: "hold FILE" waits until FILE
// exists, and "need FILE" fails unless it does. Named app.exe, it leaves a file
// called launched.
package main

import (
	"bufio"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

func main() {
	switch {
	case filepath.Base(os.Args[0]) == "app.exe":
		check(os.WriteFile("launched", nil, 0o644))
	case len(os.Args) == 3:
		_, err := os.Stat(os.Args[2])
		for ; err != nil && os.Args[1] == "hold"; _, err = os.Stat(os.Args[2]) {
			time.Sleep(20 * time.Millisecond)
		}
		check(err)
	default:
		for orders := bufio.NewScanner(os.Stdin); orders.Scan(); {
			verb, argument, _ := strings.Cut(orders.Text(), " ")
			obey(front(), verb, argument)
			check(json.NewEncoder(os.Stdout).Encode(describe(front())))
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

//go:uintptrescapes
func user(name string, args ...uintptr) uintptr {
	result, _, _ := windows.NewLazySystemDLL("user32.dll").NewProc(name).Call(args...)
	return result
}

func is(predicate string, window uintptr) bool { return uint32(user(predicate, window)) != 0 }

// visible returns the visible children of parent, or the top-level windows.
func visible(parent uintptr) (found []uintptr) {
	for w := user("FindWindowExW", parent, 0, 0, 0); w != 0; w = user("FindWindowExW", parent, w, 0, 0) {
		if is("IsWindowVisible", w) {
			found = append(found, w)
		}
	}
	return found
}

// front returns the dialog that takes input.
func front() uintptr {
	for _, w := range visible(0) {
		if class(w) == "#32770" && is("IsWindowEnabled", w) {
			return w
		}
	}
	return 0
}

func class(window uintptr) string {
	var name [64]uint16
	user("GetClassNameW", window, uintptr(unsafe.Pointer(&name)), 64)
	return windows.UTF16ToString(name[:])
}

func text(window uintptr) string {
	const wmGetText = 0x0D
	var text [4096]uint16
	user("SendMessageW", window, wmGetText, 4096, uintptr(unsafe.Pointer(&text)))
	return windows.UTF16ToString(text[:])
}

func focus(dialog uintptr) uintptr {
	info := windows.GUIThreadInfo{Size: uint32(unsafe.Sizeof(windows.GUIThreadInfo{}))}
	user("GetGUIThreadInfo", user("GetWindowThreadProcessId", dialog, 0), uintptr(unsafe.Pointer(&info)))
	return uintptr(info.Focus)
}

// obey posts what the keyboard would, so the dialog's own handling is tested.
func obey(dialog uintptr, verb, argument string) {
	const wmSetText, wmSysColorChange, wmKeyDown, wmKeyUp, wmSysChar, altDown = 0x0C, 0x15, 0x100, 0x101, 0x106, 1 << 29
	switch target := focus(dialog); verb {
	case "key":
		code, err := strconv.Atoi(argument)
		check(err)
		user("PostMessageW", target, wmKeyDown, uintptr(code), 1)
		user("PostMessageW", target, wmKeyUp, uintptr(code), 0xC0000001)
	case "alt":
		user("PostMessageW", target, wmSysChar, uintptr(argument[0]), altDown)
	case "type":
		user("SendMessageW", target, wmSetText, 0, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(argument))))
	case "recolour":
		user("SendMessageW", dialog, wmSysColorChange, 0, 0)
	}
}

// describe returns the title, and then a line for each visible control.
func describe(dialog uintptr) []string {
	const bmGetCheck, lvmGetItemCount, lvmGetItemState, checkedImage = 0xF0, 0x1004, 0x102C, 0x2000
	if dialog == 0 {
		return nil
	}
	lines, focused := []string{"Title: " + text(dialog)}, focus(dialog)
	for _, w := range visible(dialog) {
		line := class(w) + ": " + text(w)
		if class(w) == "Button" && user("SendMessageW", w, bmGetCheck, 0, 0) == 1 {
			line += " [x]"
		}
		if class(w) == "SysListView32" {
			for row := range user("SendMessageW", w, lvmGetItemCount, 0, 0) {
				line += map[bool]string{true: "x", false: "-"}[user("SendMessageW", w, lvmGetItemState, row, checkedImage) != 0]
			}
		}
		if !is("IsWindowEnabled", w) {
			line += " (disabled)"
		}
		if w == focused {
			line += " (focus)"
		}
		lines = append(lines, line)
	}
	return lines
}
