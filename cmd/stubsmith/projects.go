package main

import "github.com/spf13/cobra"

// projectCommands returns the commands that come before and after a build.
func projectCommands() []*cobra.Command { return []*cobra.Command{initCommand(), wingetCommand()} }
