package system

import (
	"encoding/binary"
	"errors"
	"runtime"
	"strings"
	"syscall"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
	"github.com/stubsmith/stubsmith/stub/win32"
)

// The roots of our key paths. The machine's Software key has a second view for
// 32-bit programs. A record names its view, so that any stub can undo it.
const (
	userRoot      = "HKCU"
	machineRoot   = "HKLM"
	machineRoot32 = "HKLM32"
)

func rootOf(scope manifest.Scope) string {
	if scope == manifest.ScopeMachine {
		return machineRoot
	}
	return userRoot
}

// keyFor returns the full path of a key, in the view that the app will see.
func keyFor(scope manifest.Scope, key string) string {
	if scope == manifest.ScopeMachine && runtime.GOARCH == "386" && within("Software", key) && !within(classesKey, key) {
		return machineRoot32 + `\` + key
	}
	return rootOf(scope) + `\` + key
}

// splitKey returns a zero root for a path that is not one of ours.
func splitKey(path string) (root registry.Key, key string, view uint32) {
	name, key, _ := strings.Cut(path, `\`)
	switch name {
	case userRoot:
		return registry.CURRENT_USER, key, registry.WOW64_64KEY
	case machineRoot:
		return registry.LOCAL_MACHINE, key, registry.WOW64_64KEY
	case machineRoot32:
		return registry.LOCAL_MACHINE, key, registry.WOW64_32KEY
	}
	return 0, "", 0
}

// withKey calls f unless the key does not exist.
func withKey(path string, access uint32, f func(registry.Key) error) error {
	root, name, view := splitKey(path)
	key, err := registry.OpenKey(root, name, access|view)
	if err == nil {
		err = errors.Join(f(key), key.Close())
	}
	if absent(err) {
		return nil
	}
	return err
}

func withNewKey(path string, f func(registry.Key) error) error {
	root, name, view := splitKey(path)
	key, _, err := registry.CreateKey(root, name, registry.SET_VALUE|registry.QUERY_VALUE|view)
	if err != nil {
		return err
	}
	return errors.Join(f(key), key.Close())
}

func getKey(path string) (value *engine.Value, err error) {
	err = withKey(path, registry.QUERY_VALUE, func(registry.Key) error {
		value = presence(true)
		return nil
	})
	return value, err
}

func setKey(path string, value *engine.Value) error {
	if value != nil {
		return withNewKey(path, func(registry.Key) error { return nil })
	}
	return withKey(path, registry.QUERY_VALUE, func(key registry.Key) error {
		info, err := key.Stat()
		if err != nil || info.SubKeyCount > 0 || info.ValueCount > 0 {
			return err
		}
		root, name, view := splitKey(path)
		return call("advapi32.dll", "RegDeleteKeyExW", uintptr(root), uintptr(unsafe.Pointer(win32.Text(name))), uintptr(view), 0)
	})
}

func getValue(path, name string) (value *engine.Value, err error) {
	err = withKey(path, registry.QUERY_VALUE, func(key registry.Key) error {
		for data := make([]byte, 512); ; {
			n, kind, err := key.GetValue(name, data)
			if err == nil {
				value = &engine.Value{Type: kind, Data: data[:n]}
			}
			if !errors.Is(err, registry.ErrShortBuffer) {
				return err
			}
			data = make([]byte, n)
		}
	})
	return value, err
}

// setValue writes raw bytes, so that an earlier value of any type comes back exactly.
func setValue(path, name string, value *engine.Value) error {
	if value == nil {
		// Deleting needs the right to write, which undoing a refused write lacks.
		if now, err := getValue(path, name); now == nil {
			return err
		}
		return withKey(path, registry.SET_VALUE, func(key registry.Key) error { return key.DeleteValue(name) })
	}
	return withNewKey(path, func(key registry.Key) error {
		return call("advapi32.dll", "RegSetValueExW", uintptr(key), uintptr(unsafe.Pointer(win32.Text(name))), 0,
			uintptr(value.Type), uintptr(unsafe.Pointer(unsafe.SliceData(value.Data))), uintptr(len(value.Data)))
	})
}

// call calls a function that returns an error code.
//
//go:uintptrescapes
func call(dll, name string, args ...uintptr) error {
	proc := win32.Proc(dll, name)
	if err := proc.Find(); err != nil {
		return err
	}
	if code, _, _ := proc.Call(args...); uint32(code) != 0 {
		return syscall.Errno(uint32(code))
	}
	return nil
}

func textValue(kind uint32, text string) *engine.Value {
	value := &engine.Value{Type: kind}
	for _, unit := range utf16.Encode([]rune(text + "\x00")) {
		value.Data = binary.LittleEndian.AppendUint16(value.Data, unit)
	}
	return value
}

func isText(value *engine.Value) bool {
	return value.Type == registry.SZ || value.Type == registry.EXPAND_SZ
}

func textOf(value *engine.Value) string {
	units := make([]uint16, len(value.Data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(value.Data[2*i:])
	}
	return windows.UTF16ToString(units)
}

func expandVariables(text string) string {
	if expanded, err := registry.ExpandString(text); err == nil {
		return expanded
	}
	return text
}

// registryTexts returns a text value from each view that has it, ours first.
func registryTexts(path, name string) []string {
	paths := []string{path}
	if key, machine := strings.CutPrefix(path, machineRoot+`\`); machine {
		paths = []string{keyFor(manifest.ScopeMachine, key), path, machineRoot32 + `\` + key}
	}
	var texts []string
	for _, path := range paths {
		switch value, _ := getValue(path, name); { // what cannot be read locates nothing
		case value == nil:
		case value.Type == registry.SZ:
			texts = append(texts, textOf(value))
		case value.Type == registry.EXPAND_SZ:
			texts = append(texts, expandVariables(textOf(value)))
		}
	}
	return texts
}
