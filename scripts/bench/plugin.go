package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func init() { suites["plugin"] = pluginSuite }

// pluginSuite times a call of the example plug-in, which is built on the Rust kit as hyper-mcp's are.
// The rival is the last release, from the built checkout that CORDON_RELEASED names.
func pluginSuite() {
	cargo, ok := rival("cargo", "install Rust, with the wasm32-unknown-unknown target")
	if !ok {
		return
	}
	if os.Getenv("CORDON_RELEASED") == "" {
		fmt.Println("NOT COMPARED: CORDON_RELEASED names no built checkout of the last release")
		return
	}
	released := filepath.Join(os.Getenv("CORDON_RELEASED"), "bin", "cordon")
	const target = "wasm32-unknown-unknown"
	build := exec.Command(cargo, "build", "--locked", "--release", "--target", target,
		"--manifest-path", "modules/examples/extism/Cargo.toml", "--target-dir", "bin/cargo")
	check(build.Run())
	plugin, root := filepath.Join("bin", "cargo", target, "release", "wordcount.wasm"), folder("plugin")
	write(filepath.Join(root, "a.txt"), []byte("red red blue\n"))
	call := args{"path": "a.txt", "words": []string{"red"}}
	var paced []func() time.Duration
	for _, program := range []string{released, binary()} {
		home := []string{"CORDON_HOME=" + folder("state")}
		add := cordon(home, "module", "add", plugin, "--yes", "--grant", "files.read")
		server := cordon(home, "serve", "--root", root)
		add.Path, add.Stderr, server.Path = program, nil, program
		check(add.Run())
		c := connect(server)
		defer c.close()
		if text := c.call("count_words", call); !strings.Contains(text, `"red":2`) {
			panic("the plug-in miscounted: " + text)
		}
		one := c.job("count_words", call)
		paced = append(paced, func() time.Duration {
			time.Sleep(50 * time.Millisecond)
			return one()
		})
	}
	times := sideBySide(101, paced...)
	fmt.Printf("A plug-in's call, 50 ms apart: %s as last released, %s now (%.2fx).\n",
		ms(times[0]), ms(times[1]), float64(times[1])/float64(times[0]))
}
