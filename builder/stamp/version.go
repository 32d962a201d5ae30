package stamp

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/josephspurrier/goversioninfo"
	"github.com/tc-hib/winres/version"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// versionInfo returns what Explorer shows under Details. It suits a setup, a
// patch and the uninstaller alike, since one stamped stub serves as all three.
func versionInfo(app *manifest.App) (*version.Info, error) {
	const language = goversioninfo.LngUSEnglish
	number := numericVersion(app.Version)
	raw := goversioninfo.VersionInfo{
		FixedFileInfo: goversioninfo.FixedFileInfo{
			FileVersion: number, ProductVersion: number,
			FileFlagsMask: "3f",
			FileOS:        "040004", // VOS_NT_WINDOWS32
			FileType:      "01",     // VFT_APP
		},
		StringFileInfo: goversioninfo.StringFileInfo{
			ProductName:     app.Name,
			FileDescription: app.Name + " Installer",
			InternalName:    app.ID,
			CompanyName:     app.Publisher,
			LegalCopyright:  app.Copyright,
			Comments:        app.Description,
		},
	}
	raw.Translation = goversioninfo.Translation{LangID: language, CharsetID: goversioninfo.CsUnicode}
	raw.Build()
	raw.Walk()

	// goversioninfo logs a warning for any version text but x.y.z, so the
	// app's own spelling goes in afterwards.
	info, err := version.FromBytes(raw.Buffer.Bytes())
	if err != nil {
		return nil, err
	}
	return info, info.Set(uint16(language), version.ProductVersion, app.Version)
}

var dottedNumber = regexp.MustCompile(`\d+(\.\d+){0,3}`)

// numericVersion returns the first dotted number in text as the four 16-bit
// parts that Windows has room for. A larger part becomes 65535.
func numericVersion(text string) goversioninfo.FileVersion {
	var parts [4]int
	for i, digits := range strings.Split(dottedNumber.FindString(text), ".") {
		part, _ := strconv.Atoi(digits) // zero if empty, and the largest int on overflow
		parts[i] = min(part, math.MaxUint16)
	}
	return goversioninfo.FileVersion{Major: parts[0], Minor: parts[1], Patch: parts[2], Build: parts[3]}
}
