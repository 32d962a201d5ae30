package exe_test

import (
	"bytes"
	"debug/elf"
	"debug/pe"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stubsmith/stubsmith/builder/match/exe"
	"github.com/stubsmith/stubsmith/lcp/delta/refs"
)

// Both samples have a call at callAt, at address 0x2000, to 0x2015; and at
// pointerAt a pointer to the same place.
const callAt, pointerAt = 512, 768

func put[T any](file []byte, at int, value T) {
	if _, err := binary.Encode(file[at:], binary.LittleEndian, value); err != nil {
		panic(err)
	}
}

func body(base uint64) []byte {
	file := make([]byte, 1024)
	copy(file[callAt:], "\xE8\x10")
	put(file, pointerAt, base+0x2015)
	return file
}

func samplePE() []byte {
	file := body(0x140000000)
	copy(file, "MZ")
	file[0x3C] = 64
	copy(file[64:], "PE")
	put(file, 68, pe.FileHeader{Machine: pe.IMAGE_FILE_MACHINE_AMD64, NumberOfSections: 2, SizeOfOptionalHeader: 240})
	put(file, 88, pe.OptionalHeader64{ImageBase: 0x140000000, SizeOfImage: 0x4000})
	put(file, 328, []pe.SectionHeader32{
		{VirtualAddress: 0x2000, PointerToRawData: callAt, SizeOfRawData: 256, Characteristics: pe.IMAGE_SCN_MEM_EXECUTE},
		{VirtualAddress: 0x3000, PointerToRawData: pointerAt, SizeOfRawData: 256},
	})
	return file
}

func sampleELF() []byte {
	file := body(0)
	put(file, 0, elf.Header64{Machine: uint16(elf.EM_X86_64), Phoff: 64, Phnum: 4, Phentsize: 56})
	copy(file, "\x7fELF\x02\x01")
	put(file, 64, []elf.Prog64{
		{Type: uint32(elf.PT_LOAD), Filesz: 512},
		{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_X), Off: callAt, Vaddr: 0x2000, Filesz: 256},
		{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_W), Off: pointerAt, Vaddr: 0x3000, Filesz: 128, Memsz: 999},
		{Type: uint32(elf.PT_GNU_EH_FRAME), Off: 400, Filesz: 20},
	})
	put(file, 400, []uint32{0x3B031B01, 16, 1, 0x2000 - 400, 20, 8, 4, 0x2000 - 428})
	return file
}

func TestLabelsAreTargets(t *testing.T) {
	for name, data := range map[string][]byte{"PE": samplePE(), "ELF": sampleELF()} {
		original, file := slices.Clone(data), exe.Parse(data)
		if file == nil {
			t.Fatalf("%s is not parsed", name)
		}
		expect := func(step string, call, pointer uint32) {
			if c, p := binary.LittleEndian.Uint32(data[callAt+1:]), binary.LittleEndian.Uint32(data[pointerAt:]); c != call || p != pointer {
				t.Errorf("%s, %s: got %#x and %#x, want %#x and %#x", name, step, c, p, call, pointer)
			}
		}
		file.Mask()
		expect("masked", 0, 0)
		file.Label(func(address uint32) uint32 { return address + 1 })
		expect("labelled", 0x2016, 0x2016)
		if file.Restore(); !bytes.Equal(data, original) {
			t.Errorf("%s is not restored", name)
		}
	}
}

func TestOtherFilesAreNotParsed(t *testing.T) {
	arm := samplePE()
	put(arm, 68, uint16(pe.IMAGE_FILE_MACHINE_ARM64))
	for i, data := range [][]byte{nil, []byte("MZ"), samplePE()[:300], sampleELF()[:70], arm} {
		if exe.Parse(data) != nil {
			t.Errorf("case %d is taken for an executable", i)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(samplePE())
	f.Add(sampleELF())
	f.Fuzz(func(t *testing.T, data []byte) {
		file := exe.Parse(slices.Clone(data))
		if file == nil {
			return
		}
		file.Mask()
		file.Label(func(address uint32) uint32 { return ^address })
		if file.Restore(); !bytes.Equal(file.Data, data) {
			t.Fatal("it is not restored")
		}
		var end int32
		for _, r := range exe.Regions(&refs.Image{}, file, file, nil) {
			if r.Start < end || r.End < r.Start || int(r.End) > len(data) {
				t.Fatalf("%+v after %d", r, end)
			}
			end = r.End
		}
	})
}
