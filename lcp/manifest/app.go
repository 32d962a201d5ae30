package manifest

// App is all that an installer knows about a release besides its files. A
// receipt keeps a copy, so the uninstaller knows the same.
type App struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Version     string `json:"version"`
	Publisher   string `json:"publisher,omitempty"`
	Description string `json:"description,omitempty"`
	Copyright   string `json:"copyright,omitempty"`
	URL         string `json:"url,omitempty"`
	// License is the text itself.
	License string `json:"license,omitempty"`
	// Icon is a PNG for the desktop entry. A Windows exe has its icon among
	// its resources instead.
	Icon []byte `json:"icon,omitempty"`

	Target Target `json:"target"`
	Scope  Scope  `json:"scope,omitempty"`
	// Size is the installed size of the files that belong to no component.
	Size       int64       `json:"size"`
	Components []Component `json:"components,omitempty"`
	// Keep holds the patterns from which the builder set File.Keep.
	Keep []string `json:"keep,omitempty"`

	// Launch is the main program, as a path in the release. Shortcuts, file
	// types and protocols all start it.
	Launch    string          `json:"launch,omitempty"`
	Shortcuts Shortcuts       `json:"shortcuts,omitzero"`
	Registry  []RegistryValue `json:"registry,omitempty"`
	FileTypes []FileType      `json:"file_types,omitempty"`
	// Protocols are URL schemes, without the colon.
	Protocols []string `json:"protocols,omitempty"`
	// Path lists folders of the release to put on PATH; "." is its top.
	Path []string `json:"path,omitempty"`

	Hooks Hooks `json:"hooks,omitzero"`
	// Locate tells a patch where to look for an install made by other means.
	Locate []Location `json:"locate,omitempty"`
}

// Scope says whom an install is for.
type Scope string

// The scopes. ScopeChoose appears in manifests only: an install is one of the
// other two. An empty scope means ScopeUser.
const (
	ScopeUser    Scope = "user"
	ScopeMachine Scope = "machine"
	ScopeChoose  Scope = "choose"
)

// Shortcuts says which shortcuts to App.Launch are wanted.
type Shortcuts struct {
	Menu    bool `json:"menu,omitempty"`
	Desktop bool `json:"desktop,omitempty"`
}

// RegistryValue is a value that the install sets.
type RegistryValue struct {
	// Key lies below HKEY_CURRENT_USER or HKEY_LOCAL_MACHINE, by the scope.
	Key  string `json:"key"`
	Name string `json:"name,omitempty"`
	// Type is "string" (also if empty), "expand", "dword" or "qword".
	Type string `json:"type,omitempty"`
	// Value may hold placeholders. Numbers are written in decimal.
	Value string `json:"value"`
}

// FileType associates an extension, with its dot, with App.Launch.
type FileType struct {
	Extension   string `json:"extension"`
	Description string `json:"description,omitempty"`
}

// Hooks are the programs that run around a change.
type Hooks struct {
	BeforeInstall   []Hook `json:"before_install,omitempty"`
	AfterInstall    []Hook `json:"after_install,omitempty"`
	BeforePatch     []Hook `json:"before_patch,omitempty"`
	AfterPatch      []Hook `json:"after_patch,omitempty"`
	BeforeUninstall []Hook `json:"before_uninstall,omitempty"`
}

// Hook is one program run. No shell sees it.
type Hook struct {
	// Run is the program and its arguments, which may hold placeholders.
	Run []string `json:"run"`
	// Timeout is the time limit in seconds.
	Timeout int `json:"timeout"`
	// OK lists the exit codes that mean success.
	OK []int `json:"ok"`
	// Restart lists the exit codes that mean success once the machine restarts.
	Restart []int `json:"restart,omitempty"`
}

// Location is a registry value or an INI key that holds an install's folder.
type Location struct {
	// Registry is a key with its root, such as `HKLM\Software\Example`.
	Registry string `json:"registry,omitempty"`
	// INI is a file's path, which may hold placeholders for well-known folders.
	INI     string `json:"ini,omitempty"`
	Section string `json:"section,omitempty"`
	// Name is the registry value's name, or the INI key.
	Name string `json:"name,omitempty"`
}
