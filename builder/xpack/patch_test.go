package xpack

import (
	"bufio"
	"bytes"
	"crypto/md5"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/builder/xpack/xpacktest"
	"github.com/stubsmith/stubsmith/lcp"
)

func md5Of(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }

// update turns "a;b" from 123456789 into 123456789!.
func update() xpacktest.Patch {
	return xpacktest.Patch{
		Data: xpacktest.Container(
			xpacktest.Change{Op: xpacktest.Modify, Path: "a;b", Data: "\xa7\xa3\x08\xa7\xa5!"},
			xpacktest.Change{Op: xpacktest.Create, Path: "new", Data: "fresh"},
			xpacktest.Change{Op: xpacktest.Delete, Path: "old"}),
		Extras: []xpacktest.File{{Path: `docs\notes.txt`, Content: "notes"}},
		Meta: xpacktest.Meta{
			"source_checksums": "a;b|" + md5Of("123456789"),
			"checksums":        "a;b|" + md5Of("123456789!") + ";new|" + md5Of("fresh"),
			"run_after":        "cleanup.bat",
		},
	}
}

func applyJojo(old, patch string) (string, error) {
	var out strings.Builder
	w := bufio.NewWriter(&out)
	if err := decodeJojo(strings.NewReader(patch), jojoWriter{section([]byte(old)), w}); err != nil {
		return "", err
	}
	err := w.Flush()
	return out.String(), err
}

func TestJojo(t *testing.T) {
	old := strings.Repeat("0123456789", 100)
	long := strings.Repeat("x", 100_000)
	for name, c := range map[string][2]string{
		"nothing":          {"", ""},
		"overwrite":        {"\xa7\xa6ab\xa7\xa3\x01", "ab23"},
		"implied":          {"\xa7\xa5a\xa7\xa3\x00b\xa7\xa3\x00", "a0b2"},
		"insert":           {"\xa7\xa5ab\xa7\xa3\x01", "ab01"},
		"skip and back":    {"\xa7\xa4\x04\xa7\xa3\x00\xa7\xa2\x02\xa7\xa3\x00", "53"},
		"escaped escape":   {"\xa7\xa6\xa7\xa7\xa3\xa7\xa3\x00", "\xa7\xa32"},
		"escape as data":   {"\xa7\xa6\xa7a\xa7\xa8\xa7\xa3\x00", "\xa7a\xa7\xa84"},
		"longest one byte": {"\xa7\xa3\xfb", old[:252]},
		"two bytes":        {"\xa7\xa3\xfc\x02", old[:255]},
		"16 bits":          {"\xa7\xa3\xfd\x02\x01", old[:513]},
		"32 bits":          {"\xa7\xa3\xfe\x00\x00\x02\x01", old[:513]},
		"64 bits":          {"\xa7\xa3\xff\x00\x00\x00\x00\x00\x00\x02\x01", old[:513]},
		"long data":        {"\xa7\xa5" + long + "\xa7\xa3\x00", long + "0"},
	} {
		if got, err := applyJojo(old, c[0]); err != nil || got != c[1] {
			t.Errorf("%s: got %.40q, %v", name, got, err)
		}
	}
	for patch, want := range map[string]string{
		"\xa7":                 "cut short",
		"\xa7\xa3\xfd\x01":     "cut short",
		"\xa7\xa2\x00":         "moves outside the old file",
		"\xa7\xa3\xfd\x03\xe9": "reads up to byte 1001, but it has only 1000",
		"\xa7\xa4\xff" + strings.Repeat("\xff", 8): "claims a length",
	} {
		_, err := applyJojo(old, patch)
		wantError(t, err, want)
	}
}

// FuzzJojo requires the measured size to be the written one.
func FuzzJojo(f *testing.F) {
	f.Add("0123456789", "\xa7\xa6ab\xa7\xa3\x01\xa7\xa2\x02\xa7\xa5\xa7\xa7\xa7\xa3\x01")
	f.Fuzz(func(t *testing.T, old, patch string) {
		var m jojoMeasure
		measureErr := decodeJojo(strings.NewReader(patch), &m)
		if got, err := applyJojo(old, patch); err == nil && (measureErr != nil || m.size != int64(len(got))) {
			t.Fatalf("wrote %d bytes, measured %d, %v", len(got), m.size, measureErr)
		}
	})
}

func TestPatchIsListed(t *testing.T) {
	x, err := load(update().Build(t))
	check(t, err)
	check(t, x.Patch.Verify(t.Context()))
	var got []string
	for _, c := range slices.Concat(x.Patch.Changes, x.Patch.Extras) {
		size, err := c.Size(t.Context())
		check(t, err)
		got = append(got, fmt.Sprint(c.Op, " ", c.Path, " ", size))
	}
	want := []string{"modify a;b 10", "create new 5", "delete old 0", "create docs/notes.txt 5"}
	if !slices.Equal(got, want) || !slices.Equal(x.Commands, []Command{{"run_after", "cleanup.bat"}}) {
		t.Errorf("got %q and %v", got, x.Commands)
	}
}

func TestChecksumMethods(t *testing.T) {
	// E3069283 is the published check value of CRC-32C.
	for method, sums := range map[string][2]string{
		"md5": {md5Of("123456789"), md5Of("123456789!")}, "crc32c": {"E3069283", ""}, "filesize": {"9", "10"},
	} {
		x, err := load(xpacktest.Patch{
			Data: "\xa7\xa3\x08\xa7\xa5!",
			Meta: xpacktest.Meta{"verify_method": method, "orig_checksum": sums[0], "new_checksum": sums[1]},
		}.Build(t))
		check(t, err)
		p, c := x.Patch, x.Patch.Single("f")
		var out bytes.Buffer
		check(t, p.CheckOld(t.Context(), c, section([]byte("123456789"))))
		check(t, p.Write(t.Context(), &out, c, section([]byte("123456789"))))
		if p.Form != SingleFile || out.String() != "123456789!" {
			t.Errorf("%s: %s gave %q", method, p.Form, &out)
		}
		wantError(t, p.CheckOld(t.Context(), c, section([]byte("other"))), "f is not the file that the patch was made for")
	}
}

func TestWrongOldFile(t *testing.T) {
	x, err := load(update().Build(t))
	check(t, err)
	p := x.Patch
	wantError(t, p.CheckOld(t.Context(), p.Changes[0], section([]byte("123456789!"))), "a;b is patched already")
	wantError(t, p.Write(t.Context(), io.Discard, p.Changes[0], section([]byte("987654321"))), "a;b: checksum mismatch")
}

func TestOpaquePatch(t *testing.T) {
	patch := update()
	patch.Data, patch.Meta["engine"], patch.Meta["files_removed"] = "HDIFF19&", "hdiffpatch", 1
	x, err := load(patch.Build(t))
	check(t, err)
	data, err := io.ReadAll(x.Patch.Data())
	want := []Change{{Path: "a;b", Op: lcp.Modify}, {Path: "new"}}
	if p := x.Patch; err != nil || p.Form != Opaque || string(data) != patch.Data || p.Deleted != 1 || !slices.Equal(p.Changes, want) {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestRefusedPatches(t *testing.T) {
	one := func(op byte, path, data string) string {
		return xpacktest.Container(xpacktest.Change{Op: op, Path: path, Data: data})
	}
	good := one(xpacktest.Create, "a", "text")
	for want, patch := range map[string]xpacktest.Patch{
		"unsupported PFMD version 1":    {Data: "PFMD\x01" + good[5:]},
		"claims 4294967295 entries":     {Data: "PFMD\x02\xff\xff\xff\xff"},
		"a (4 bytes at":                 {Data: good[:len(good)-1]},
		"stray bytes":                   {Data: good + "x"},
		"unsupported operation 3":       {Data: one(3, "a", "")},
		"deleted, yet carries data":     {Data: one(xpacktest.Delete, "a", "x")},
		"a: its JojoDiff patch is cut":  {Data: one(xpacktest.Modify, "a", "\xa7")},
		`unsafe path "C:/x"`:            {Data: one(xpacktest.Delete, "C:/x", "")},
		"a is listed twice":             {Data: xpacktest.Container(xpacktest.Change{Path: "a"}, xpacktest.Change{Path: "a"})},
		`unsafe path "a/../../x"`:       {Data: good, Extras: []xpacktest.File{{Path: `a\..\..\x`}}},
		"the extra file x (":            {Data: good, Meta: xpacktest.Meta{"extra_files": []xpacktest.Meta{{"dest": "x", "size": 999}}}},
		"its patch data (":              {Data: good, Meta: xpacktest.Meta{"patch_data_size": 999}},
		"a: checksum mismatch":          {Data: good, Meta: xpacktest.Meta{"checksums": "a|00"}},
		"b has a checksum, but is not":  {Data: good, Meta: xpacktest.Meta{"checksums": "b|00"}},
		`has no value for "a"`:          {Data: good, Meta: xpacktest.Meta{"checksums": "a"}},
		`unsupported verify_method "x"`: {Data: good, Meta: xpacktest.Meta{"checksums": "a|00", "verify_method": "x"}},
	} {
		wantError(t, verify(t, patch.Build(t)), want)
	}
}
