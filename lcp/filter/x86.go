package filter

import "encoding/binary"

// opcodes tells, for each pair of bytes, whether a 32-bit displacement follows
// it. Zero means no. Looking at pairs is several times faster than decoding
// instructions, and needs no knowledge of where they start.
type opcodes [1 << 16]byte

// A value in opcodes has the distance from the displacement's start to the
// instruction's end in its low bits, and these flags.
const (
	distanceMask = 0x0f
	inX86        = 0x10
	inAMD64      = 0x20
)

const (
	// takeOperand lists the bytes after which E8 or E9 is far more often an
	// operand than a call or a jump.
	takeOperand = "\x01\x03\x0f\x28\x29\x2b\x31\x33\x39\x3b\x45\x4d\x63\x74\x75\x7d\x80\x81\x83\x85\x89\x8b\xb6\xb7\xc1\xd1\xd3\xeb\xf7"
	// These list the last opcode bytes of the common instructions that address
	// memory, by the size of the immediate after the address.
	immediate0 = "\x01\x03\x0b\x10\x11\x23\x28\x29\x2b\x2e\x2f\x33\x38\x39\x3a\x3b\x54\x57\x58\x59\x5c\x5e\x63\x6f\x7e\x7f\x85\x88\x89\x8a\x8b\x8d\xb6\xb7\xff"
	immediate1 = "\x80\x83\xc6\xf6"
	immediate4 = "\x81\xc7\xf7"
)

func newOpcodes() *opcodes {
	const branch = inX86 | inAMD64 | 4
	var o opcodes
	for before := range 256 {
		o[before<<8|0xe8], o[before<<8|0xe9] = branch, branch
	}
	for _, before := range []byte(takeOperand) {
		o[int(before)<<8|0xe8], o[int(before)<<8|0xe9] = 0, 0
	}
	o.addRelative(immediate0, 4)
	o.addRelative(immediate1, 5)
	o.addRelative(immediate4, 8)
	return &o
}

// addRelative marks each opcode followed by a ModRM byte that means RIP + disp32.
func (o *opcodes) addRelative(list string, distance byte) {
	for _, opcode := range []byte(list) {
		for register := range 8 {
			o[int(opcode)<<8|register<<3|5] = inAMD64 | distance
		}
	}
}

// reachBits is the width of the signed displacements that are converted.
const reachBits = 28

// convert turns the displacements in code, which starts at offset start of its
// block, into the offsets that they point at, or back. All references to one
// place then look alike, and with the high byte first so do those to its
// neighbours. Conditional jumps are left out: converting them gained nothing.
func (o *opcodes) convert(kind Kind, code []byte, start uint32, back bool) {
	mode := byte(inX86)
	if kind == AMD64 {
		mode = inAMD64
	}
	var pair uint16
	for i := 0; i < len(code)-4; i++ {
		pair = pair<<8 | uint16(code[i])
		found := o[pair]
		if found&mode == 0 {
			continue
		}
		field := code[i+1 : i+5]
		end := start + uint32(i+1) + uint32(found&distanceMask)
		if back {
			binary.LittleEndian.PutUint32(field, shift(binary.BigEndian.Uint32(field), -end))
		} else {
			binary.BigEndian.PutUint32(field, shift(binary.LittleEndian.Uint32(field), end))
		}
		// The field is skipped, so both directions see the same pairs.
		i += 4
		pair = 0
	}
}

// shift adds to a value within reach, wrapping around there. Others are
// seldom displacements, and stay.
func shift(value, by uint32) uint32 {
	if value != narrow(value) {
		return value
	}
	return narrow(value + by)
}

// narrow extends the sign of the low reachBits bits.
func narrow(value uint32) uint32 {
	return uint32(int32(value<<(32-reachBits)) >> (32 - reachBits))
}
