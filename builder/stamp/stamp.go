// Package stamp gives a Windows stub its app's icon, version info and
// manifest, and reads the pictures that brand an installer.
package stamp

import (
	"bytes"
	"fmt"

	"github.com/tc-hib/winres"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// iconID names the icon group that the stub's window loads.
const iconID = winres.ID(1)

// Stamp returns stub with the resources of app. A nil icon means DefaultIcon.
// The result has no checksum and no signature, and depends only on the
// arguments. A stub for Linux has no resources, and is returned as it is.
func Stamp(stub []byte, app *manifest.App, icon *Icon) ([]byte, error) {
	if app.Target.OS() == "linux" {
		return stub, nil
	}
	if icon == nil {
		icon = DefaultIcon()
	}
	resources, err := resourcesOf(app, icon)
	if err != nil {
		return nil, fmt.Errorf("cannot stamp the stub: %w", err)
	}
	stamped := bytes.NewBuffer(make([]byte, 0, len(stub)+len(icon.ico)+16<<10))
	if err := resources.WriteToEXE(stamped, bytes.NewReader(stub)); err != nil {
		return nil, fmt.Errorf("cannot stamp the stub: %w", err)
	}
	return stamped.Bytes(), nil
}

func resourcesOf(app *manifest.App, icon *Icon) (*winres.ResourceSet, error) {
	info, err := versionInfo(app)
	if err != nil {
		return nil, err
	}
	group, err := winres.LoadICO(bytes.NewReader(icon.ico))
	if err != nil {
		return nil, err
	}
	resources := &winres.ResourceSet{}
	resources.SetVersionInfo(*info)
	// Without a stated level, Windows elevates any exe named setup or patch.
	resources.SetManifest(winres.AppManifest{
		ExecutionLevel:      winres.AsInvoker,
		Compatibility:       winres.Win10AndAbove,
		DPIAwareness:        winres.DPIPerMonitorV2,
		LongPathAware:       true,
		UseCommonControlsV6: true,
	})
	return resources, resources.SetIcon(iconID, group)
}
