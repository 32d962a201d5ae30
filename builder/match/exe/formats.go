package exe

import (
	"bytes"
	"debug/elf"
	"debug/pe"
	"encoding/binary"

	"github.com/stubsmith/stubsmith/lcp/delta/refs"
)

// decode reads a header at offset. The standard parsers are not used whole:
// they load symbol tables, and are not meant for files of any origin.
func decode[T any](data []byte, offset uint64) (header T, ok bool) {
	if offset > uint64(len(data)) {
		return header, false
	}
	_, err := binary.Decode(data[offset:], binary.LittleEndian, &header)
	return header, err == nil
}

func (f *File) addSection(r Range, address uint64) {
	if r.End > r.Start {
		f.Layout.Sections = append(f.Layout.Sections, refs.Section{Offset: uint32(r.Start), Address: uint32(address)})
	}
}

type peHeaders struct {
	Signature [4]byte
	File      pe.FileHeader
	Optional  pe.OptionalHeader64
}

func (f *File) parsePE() bool {
	const pointerAt, fixedSize, sectionSize = 0x3C, 24, 40
	start, _ := decode[uint32](f.Data, pointerAt)
	h, ok := decode[peHeaders](f.Data, uint64(start))
	if !ok || string(h.Signature[:]) != "PE\x00\x00" || h.File.Machine != pe.IMAGE_FILE_MACHINE_AMD64 || h.File.NumberOfSections > refs.MaxSections {
		return false
	}
	f.Layout.Base = uint32(h.Optional.ImageBase) &^ 0xFFFF
	f.Limit = min(h.Optional.SizeOfImage, refs.MaxSize)
	var data []Range
	var functions Range
	directory := h.Optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_EXCEPTION]
	for i := range uint64(h.File.NumberOfSections) {
		s, _ := decode[pe.SectionHeader32](f.Data, uint64(start)+fixedSize+uint64(h.File.SizeOfOptionalHeader)+i*sectionSize)
		r := f.clip(uint64(s.PointerToRawData), uint64(s.SizeOfRawData))
		f.addSection(r, uint64(s.VirtualAddress))
		if s.Characteristics&pe.IMAGE_SCN_MEM_EXECUTE != 0 {
			f.code = append(f.code, r)
		} else {
			data = append(data, r)
		}
		if into := directory.VirtualAddress - s.VirtualAddress; into < s.SizeOfRawData {
			functions = f.clip(uint64(s.PointerToRawData)+uint64(into), uint64(directory.Size))
		}
	}
	f.tables = func() {
		for _, r := range data {
			f.notePointers(r, h.Optional.ImageBase)
		}
		f.noteWords(functions, 0)
	}
	return true
}

// noteWords records every word in r as a reference that counts from origin.
func (f *File) noteWords(r Range, origin uint32) {
	for at := r.Start; at+4 <= r.End; at += 4 {
		f.note(at, origin)
	}
}

func (f *File) parseELF() bool {
	h, ok := decode[elf.Header64](f.Data, 0)
	if !ok || !bytes.HasPrefix(f.Data, []byte("\x7fELF\x02\x01")) || elf.Machine(h.Machine) != elf.EM_X86_64 || h.Phnum > refs.MaxSections {
		return false
	}
	var loads []elf.Prog64
	for i := range uint64(h.Phnum) {
		if p, _ := decode[elf.Prog64](f.Data, h.Phoff+i*uint64(h.Phentsize)); elf.ProgType(p.Type) == elf.PT_LOAD {
			loads = append(loads, p)
		} else if elf.ProgType(p.Type) == elf.PT_GNU_EH_FRAME {
			f.findFrames(f.clip(p.Off, p.Filesz))
		}
	}
	if len(loads) == 0 {
		return false
	}
	f.layOutELF(loads)
	data := f.sortELFSections(h, loads)
	f.tables = func() {
		for _, r := range data {
			f.notePointers(r, 0)
		}
		f.noteFrames()
	}
	return true
}

func (f *File) layOutELF(loads []elf.Prog64) {
	for _, p := range loads {
		f.addSection(f.clip(p.Off, p.Filesz), p.Vaddr)
	}
	last := loads[len(loads)-1]
	f.fixedStart, f.Limit = uint32(loads[0].Vaddr), uint32(min(last.Vaddr+last.Memsz, refs.MaxSize))
	// Symbols and debugging data are not loaded, and must not pass for the
	// variables that follow the last segment.
	f.addSection(f.clip(last.Off+last.Filesz, 1), refs.MaxSize)
}

// sortELFSections lists the code, and returns the ranges that hold pointers.
// A file may have no section headers; its segments then have to do.
func (f *File) sortELFSections(h elf.Header64, loads []elf.Prog64) (data []Range) {
	for i := range uint64(min(h.Shnum, 4*refs.MaxSections)) {
		s, _ := decode[elf.Section64](f.Data, h.Shoff+i*uint64(h.Shentsize))
		kind, flags := elf.SectionType(s.Type), elf.SectionFlag(s.Flags)
		switch {
		case kind == elf.SHT_NOBITS:
		case flags&elf.SHF_EXECINSTR != 0:
			f.code = append(f.code, f.clip(s.Off, s.Size))
		case flags&elf.SHF_WRITE != 0 || kind == elf.SHT_RELA || kind == elf.SHT_DYNSYM || kind == elf.SHT_SYMTAB:
			data = append(data, f.clip(s.Off, s.Size))
		}
	}
	if len(f.code) > 0 {
		return data
	}
	for _, p := range loads {
		if elf.ProgFlag(p.Flags)&elf.PF_X != 0 {
			f.code = append(f.code, f.clip(p.Off, p.Filesz))
		} else if elf.ProgFlag(p.Flags)&elf.PF_W != 0 {
			data = append(data, f.clip(p.Off, p.Filesz))
		}
	}
	return data
}

// frameIndexHeader is the size of what precedes the table in .eh_frame_hdr.
const frameIndexHeader = 12

// findFrames lists .eh_frame_hdr and the .eh_frame that it points to, if they
// are in the encoding that linkers use.
func (f *File) findFrames(index Range) {
	if index.End-index.Start < frameIndexHeader || !bytes.HasPrefix(f.Data[index.Start:], []byte{1, 0x1B, 0x03, 0x3B}) {
		return
	}
	f.known = []refs.Region{{Start: int32(index.Start), End: int32(index.End), Kind: refs.TableRelative}}
	start := index.Start + 4 + int(int32(f.word(index.Start+4)))
	end := start
	for end >= 0 && end+4 <= len(f.Data) && f.word(end) != 0 && int64(f.word(end)) <= int64(len(f.Data)-end-4) {
		end += 4 + int(f.word(end))
	}
	if end > start {
		f.known = append(f.known, refs.Region{Start: int32(start), End: int32(end), Kind: refs.Frames})
	}
}

func (f *File) noteFrames() {
	for _, r := range f.known {
		start, end := int(r.Start), int(r.End)
		if r.Kind == refs.TableRelative {
			f.noteWords(Range{start + frameIndexHeader, end}, f.Layout.Address(uint32(start)))
			continue
		}
		// A record has its size, its distance back to a shared record (zero if
		// it is one), and the distance to its function.
		for at := start; at >= start && at+12 <= end; at += 4 + int(f.word(at)) {
			if back := f.word(at + 4); back != 0 {
				f.note(at+4, f.Layout.Address(uint32(at+4))-2*back)
				f.note(at+8, f.Layout.Address(uint32(at+8)))
			}
		}
	}
}
