package wine

import "errors"

// A Desktop is a prefix with a display. It has one user at a time, because all
// the programs in a prefix share the display of the first one to use a window.
type Desktop struct {
	*Prefix

	display *Display
	unlock  func()
}

// OpenDesktop waits until the cached prefix of that name is free, and starts it
// on a new display of the given size.
func OpenDesktop(name string, width, height int) (*Desktop, error) {
	if err := lookFor("wine", "Xvfb"); err != nil {
		return nil, err
	}
	shared, err := DefaultDir()
	if err != nil {
		return nil, err
	}
	dir := shared + "-" + name
	unlock, err := lock(dir + ".owner")
	if err != nil {
		return nil, err
	}
	d := &Desktop{unlock: unlock}
	if err := d.start(dir, width, height); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Desktop) start(dir string, width, height int) (err error) {
	if d.display, err = StartDisplay(width, height); err != nil {
		return err
	}
	if d.Prefix, err = prepare(dir); err != nil {
		return err
	}
	// An earlier user that was killed has left programs on another display.
	if err := d.Stop(); err != nil {
		return err
	}
	d.Display = d.display.Name
	return d.Start()
}

// Close ends the prefix's programs and its display, and frees it for others.
func (d *Desktop) Close() (err error) {
	defer d.unlock()
	if d.Prefix != nil {
		err = d.Stop()
	}
	if d.display != nil {
		err = errors.Join(err, d.display.Close())
	}
	return err
}
