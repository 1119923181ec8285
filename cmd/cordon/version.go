package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"
)

// release is set by the linker for a release.
var release = "0.2.0"

// commit is set by the linker to what scripts/commit prints.
var commit = "unknown"

func version() string { return release }

func init() {
	commands = append(commands, func() *cobra.Command {
		return &cobra.Command{
			Use: "version", Short: "Print the version, and the commit that it was built from", Args: cobra.NoArgs,
			Run: func(*cobra.Command, []string) {
				fmt.Printf("cordon %s (commit %s, %s, %s/%s)\n",
					version(), commit, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			},
		}
	})
}
