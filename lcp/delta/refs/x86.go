package refs

// shapes gives, for each opcode, what follows it. The first 256 are the
// one-byte opcodes of 64-bit mode, and the rest those after 0F.
//
//	.  nothing             m  ModRM               p  is a prefix
//	1  1 byte              b  ModRM, 1 byte       o  is the operand size prefix
//	2  2 bytes             d  ModRM, 2 or 4       r  is a REX prefix
//	3  3 bytes             t  m, or b for TEST    x  escapes to the second table
//	8  8 bytes             T  m, or d for TEST    y  another opcode, then m
//	z  2 or 4 bytes        c  call target         Y  another opcode, then b
//	q  2, 4 or 8 bytes     j  jump target         v  is a VEX or EVEX prefix
const shapes = "" +
	"mmmm1z..mmmm1z.x" + "mmmm1z..mmmm1z.." + "mmmm1zp.mmmm1zp." + "mmmm1zp.mmmm1zp." +
	"rrrrrrrrrrrrrrrr" + "................" + "..vmppopzd1b...." + "1111111111111111" +
	"bd.bmmmmmmmmmmmm" + "................" + "8888....1z......" + "11111111qqqqqqqq" +
	"bb2.vvbd3.2..1.." + "mmmm....mmmmmmmm" + "11111111cj.1...." + "p.pp..tT......mm" +
	"mmmm.........m.b" + "mmmmmmmmmmmmmmmm" + "mmmm....mmmmmmmm" + "........y.Y....." +
	"mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "bbbbmmm.mm..mmmm" +
	"jjjjjjjjjjjjjjjj" + "mmmmmmmmmmmmmmmm" + "...mbm.....mbmmm" + "mmmmmmmmmmbmmmmm" +
	"mmbmbbbm........" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm"

// Use says what an instruction does with a 32-bit field.
type Use uint8

// The uses of a field.
const (
	// Call, Jump and Operand fields count from the end of their instruction.
	Call Use = iota + 1
	Jump
	Operand
	// Table is a displacement beside an index register, which may be an address.
	Table
	// Constant is an immediate operand, which may be an address too.
	Constant
)

// Field is a 32-bit field of an instruction.
type Field struct {
	// At is the field's position, and End that of the next instruction.
	At, End int
	Use     Use
}

// lookahead is more than is read past an instruction's opcode.
const lookahead = 16

// NextField decodes x86-64 instructions from code[at:] on, and returns the
// first field that may refer to an address. At the end its Use is zero. No
// decision depends on a field's value, so fields can be rewritten on the way.
func NextField(code []byte, at int) Field {
	word, wide := 4, false
	for at < len(code)-lookahead {
		op := code[at]
		shape := shapes[op]
		at++
		switch shape {
		case 'r':
			wide = op&8 != 0
			continue
		case 'o':
			word = 2
			continue
		case 'p':
			continue
		case 'x':
			shape = shapes[256+int(code[at])]
			at++
		case 'v':
			shape, at = vector(code, op, at)
		}
		var field Field
		if field, at = operands(code, at, shape, word, wide); field.Use != 0 {
			return field
		}
		word, wide = 4, false
	}
	return Field{}
}

// vector passes the rest of a VEX or EVEX prefix and the opcode after it.
func vector(code []byte, prefix byte, at int) (shape byte, next int) {
	table, size := code[at]&3, 3
	switch prefix {
	case 0xC5:
		table, size = 1, 1
	case 0xC4:
		size = 2
	}
	switch shape = shapes[256+int(code[at+size])]; {
	case table == 3:
		shape = 'b'
	case table != 1 || shape != 'b' && shape != '.':
		shape = 'm'
	}
	return shape, at + size + 1
}

// operands passes what follows an opcode.
func operands(code []byte, at int, shape byte, word int, wide bool) (field Field, next int) {
	immediate := 0
	switch shape {
	case '.':
		return Field{}, at
	case '1', '2', '3', '8':
		return Field{}, at + int(shape-'0')
	case 'q', 'z':
		if wide && shape == 'q' {
			word = 8
		}
		return constant(at, word), at + word
	case 'c':
		return Field{at, at + 4, Call}, at + 4
	case 'j':
		return Field{at, at + 4, Jump}, at + 4
	case 'b':
		immediate = 1
	case 'd':
		immediate = word
	case 'y':
		at++
	case 'Y':
		at, immediate = at+1, 1
	case 't', 'T':
		if code[at]&0x30 == 0 {
			if immediate = 1; shape == 'T' {
				immediate = word
			}
		}
	}
	return modRM(code, at, immediate)
}

func constant(at, size int) Field {
	if size != 4 {
		return Field{}
	}
	return Field{at, at + 4, Constant}
}

func modRM(code []byte, at, immediate int) (field Field, next int) {
	mode, base := code[at]>>6, code[at]&7
	at++
	if mode == 3 {
		return constant(at, immediate), at + immediate
	}
	use := Operand
	if base == 4 {
		if base, use = code[at]&7, Table; code[at]&0x38 == 0x20 {
			use = 0
		}
		at++
	} else if mode != 0 {
		use = 0
	}
	if mode != 2 && (mode != 0 || base != 5) {
		at += int(mode)
	} else if at += 4; use != 0 {
		return Field{at - 4, at + immediate, use}, at + immediate
	}
	return constant(at, immediate), at + immediate
}
