package project

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

var (
	accent     = regexp.MustCompile(`\pM`)
	plainWord  = regexp.MustCompile(`[a-z0-9]+`)
	notInNames = regexp.MustCompile(`[<>:"/\\|?*\p{Cc}]+`)
)

// DeriveID returns the id of an app that states none. Installs are known by
// their id, so this mapping must never change.
//
// A name of ASCII words gives those words: "My App" is "my-app". Any other
// name gains a hash, which keeps "C++ Tools" apart from "C# Tools". Letter case
// and the way that accents are encoded make no difference.
func DeriveID(name string) string {
	const maxSlug = 64
	name = norm.NFC.String(strings.ToLower(strings.Join(strings.Fields(name), " ")))
	words := plainWord.FindAllString(accent.ReplaceAllString(norm.NFD.String(name), ""), -1)
	slug := cmp.Or(strings.Join(words, "-"), "app")
	if name != "" && name == strings.Join(words, " ") && len(slug) <= maxSlug && !isDevice(slug) {
		return slug
	}
	sum := sha256.Sum256([]byte(name))
	// No plain name gives an underscore, so none can take a hashed one's id.
	return fmt.Sprintf("%s_%x", slug[:min(len(slug), maxSlug)], sum[:5])
}

// FileStem returns name in a form that is safe, on any system, as the start of
// a file's name.
func FileStem(name string) string {
	const maxStem = 150 // bytes, which leaves room for a version and a suffix
	stem := strings.Join(strings.Fields(notInNames.ReplaceAllString(name, " ")), " ")
	stem = strings.ToValidUTF8(stem[:min(len(stem), maxStem)], "")
	// A leading dot would hide the file, and a leading dash make it a flag.
	stem = cmp.Or(strings.Trim(stem, " .-"), "app")
	if isDevice(stem) {
		return "_" + stem
	}
	return stem
}

// isDevice reports whether Windows refuses a name that has no odd character,
// as it does CON or aux.c.
func isDevice(name string) bool { return manifest.CheckPath(name, manifest.DefaultTarget) != nil }
