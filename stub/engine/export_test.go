package engine

import "time"

// WithFault returns opt with fault called before each file operation, which
// fails if that returns an error. Locks are retried only briefly.
func WithFault(opt Options, fault func(verb, path string) error) Options {
	opt.tamper = func(d *disk) { d.fault, d.patience = fault, 20*time.Millisecond }
	return opt
}
