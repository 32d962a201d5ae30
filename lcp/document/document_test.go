package document_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stubsmith/stubsmith/lcp/document"
)

func numbers(list *[]int) document.Field {
	return document.List("list", len(*list), func(i int) any { return (*list)[i] }, func(decode func(any) error) error {
		*list = append(*list, 0)
		return decode(&(*list)[len(*list)-1])
	})
}

func TestRoundTrip(t *testing.T) {
	name, list := `R&D "<x>"`, []int{1, 2, 3}
	var text bytes.Buffer
	if err := document.Write(&text, 2, document.Value("name", &name), numbers(&list)); err != nil {
		t.Fatal(err)
	}
	var gotName string
	var gotList []int
	err := document.Read(&text, 3, numbers(&gotList), document.Value("name", &gotName))
	if err != nil || gotName != name || !slices.Equal(gotList, list) {
		t.Fatalf("got %q, %v, %v", gotName, gotList, err)
	}
}

func TestReadStopsAfterItsFieldsAndSkipsOthers(t *testing.T) {
	var name string
	r := io.MultiReader(strings.NewReader(`{"format":1,"later":[{}],"name":"x",`), iotest.ErrReader(errors.New("read too far")))
	if err := document.Read(r, 1, document.Value("name", &name)); err != nil || name != "x" {
		t.Fatalf("got %q, %v", name, err)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		``:                          "EOF",
		`[]`:                        "where { belongs",
		`{"list":[]}`:               "format version",
		`{"format":0,"list":[]}`:    "format version",
		`{"format":2,"list":[]}`:    "newer Stubsmith",
		`{"format":1}`:              `"list" is missing`,
		`{"format":1,"list":{}}`:    "where [ belongs",
		`{"format":1,"list":[1,2`:   "list: ",
		`{"format":1,"list":["a"]}`: "cannot unmarshal",
	} {
		if err := document.Read(strings.NewReader(text), 1, numbers(new([]int))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
