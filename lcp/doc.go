// Package lcp reads and writes LANCommander packs (LCP, format version 2).
//
// A pack is a header, a run of entries that are each compressed alone, an
// optional directory and a footer. [Reader] gives random access and an
// [io/fs.FS] view; [StreamReader] reads from a source that cannot seek; [Writer]
// writes. [OpenChunks] and [ChunkWriter] join and split large packs, and
// [Order] sorts a base and its patches.
//
// Packs are treated as untrusted. Paths that could leave a folder are refused,
// counts are checked before memory is set aside for them, and no entry yields
// more than its stated size. Every fault found in a pack matches [ErrDamaged];
// an error from the underlying reader is passed on and does not.
package lcp
