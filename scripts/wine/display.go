package wine

import (
	"fmt"
	"os"
	"os/exec"
)

// A Display is an X server that draws into memory.
type Display struct {
	// Name is the value for $DISPLAY, such as ":3".
	Name string

	server *exec.Cmd
}

// StartDisplay starts Xvfb on a free display, with a screen of the given size.
func StartDisplay(width, height int) (*Display, error) {
	if err := lookFor("Xvfb"); err != nil {
		return nil, err
	}
	screen := fmt.Sprintf("%dx%dx24", width, height)
	server := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset")
	out, err := server.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	// Xvfb picks the number, and prints it when it is ready for clients.
	var number int
	if _, err := fmt.Fscanln(out, &number); err != nil {
		_ = server.Process.Kill()
		return nil, fmt.Errorf("start Xvfb: %w (%v)", err, server.Wait())
	}
	return &Display{Name: fmt.Sprintf(":%d", number), server: server}, nil
}

// Close stops the X server.
func (d *Display) Close() error {
	if err := d.server.Process.Signal(os.Interrupt); err != nil {
		return err
	}
	return d.server.Wait()
}
