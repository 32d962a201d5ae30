package project

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

const (
	schemaPath    = "../../docs/stubsmith.schema.json"
	referencePath = "../../docs/project-file.md"
)

// schemaNode is as much of a schema as says which keys and words are allowed.
type schemaNode struct {
	Properties, Definitions map[string]schemaNode
	AnyOf                   []schemaNode
	Enum                    []string
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := readText(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// The loader lists what it allows when it meets something far from all of it.
func TestSchemaAndReferenceListWhatTheLoaderAllows(t *testing.T) {
	var root schemaNode
	if err := json.Unmarshal([]byte(readFile(t, schemaPath)), &root); err != nil {
		t.Fatal(err)
	}
	keys := func(node schemaNode) []string { return slices.Sorted(maps.Keys(node.Properties)) }
	reference := readFile(t, referencePath)
	for text, allowed := range map[string][]string{
		"{zzz: 1}":                             keys(root),
		"shortcuts: {zzz: 1}":                  keys(root.Properties["shortcuts"]),
		"hooks: {zzz: 1}":                      keys(root.Properties["hooks"]),
		"hooks: {after_patch: [{zzz: 1}]}":     keys(root.Definitions["hook"]),
		"components: [{zzz: 1}]":               keys(root.Definitions["component"]),
		"extra_files: [{zzz: 1}]":              keys(root.Definitions["extraFile"]),
		"registry: [{zzz: 1}]":                 keys(root.Definitions["registryValue"]),
		"file_types: [{zzz: 1}]":               keys(root.Definitions["fileType"]),
		"locate: [{registry: HKCU/a, zzz: 1}]": keys(root.Definitions["location"]),
		"scope: zzz":                           root.Properties["scope"].AnyOf[0].Enum,
		"target: zzz":                          root.Properties["target"].AnyOf[0].Enum,
		"registry: [{type: zzz}]":              root.Definitions["registryValue"].Properties["type"].AnyOf[0].Enum,
	} {
		_, err := parse(text, FileName, Overrides{})
		if want := "use one of " + strings.Join(allowed, ", "); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("the loader says %v\nthe schema says %s", err, want)
		}
		for _, word := range allowed {
			if !strings.Contains(reference, "`"+word+"`") {
				t.Errorf("%s does not describe %s", referencePath, word)
			}
		}
	}
}

func TestSchemaAndLoaderAgree(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	cases := map[string]bool{
		strings.Replace(everyKey, "Windows/ARM64", "windows/arm64", 1):                      true,
		"{scope: '${SCOPE}', name: 2048, shortcuts: {desktop: yes}}":                        true,
		"{components: {id: a, files: b}, extra_files: a, hooks: {after_patch: {run: [a]}}}": true,
	}
	for _, text := range []string{
		"nmae: A", "name: [A]", "id: a b", "url: example.com", "source: ''", "sign: tool {in}", "keep: [[a]]",
		"components: [a]", "components: [{name: A}]", "components: [{id: a, files: b, default: 2}]",
		"extra_files: [{dest: a}]", "registry: [{key: a/b}]", "file_types: [{description: A}]",
		"locate: [{name: a}]", "locate: [{ini: a}]", "locate: [{registry: HKCU/a, section: b}]",
		"hooks: {after_patch: [a b]}", "hooks: {after_patch: [{run: a b}]}", "hooks: {after_patch: [{run: []}]}",
		"hooks: {after_patch: [{run: [a], timeout: 0}]}", "hooks: {after_patch: [{run: [a], ok: []}]}",
	} {
		cases[text] = false
	}
	for _, page := range []string{referencePath, "../../docs/signing.md", "../../docs/tutorial.md"} {
		for _, example := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readFile(t, page), -1) {
			cases[example[1]] = true
		}
	}
	t.Chdir(t.TempDir())
	if err := os.WriteFile("EULA.txt", []byte("terms"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"SCOPE", "VERSION", "CERT_FILE", "CERT_PASSWORD", "CERT_THUMBPRINT", "TIMESTAMP_URL"} {
		t.Setenv(name, "user")
	}
	for text, valid := range cases {
		var document any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		_, loaded := parse(text, FileName, Overrides{})
		if validated := schema.Validate(document); (loaded == nil) != valid || (validated == nil) != valid {
			t.Errorf("%s\nthe loader says %v\nthe schema says %v", text, loaded, validated)
		}
	}
}
