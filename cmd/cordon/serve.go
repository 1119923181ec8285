package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cordon/hostfuncs/files"
	"cordon/runtime/dashboard"
	"cordon/runtime/gate"
	"cordon/runtime/policy"
	"cordon/runtime/server"
)

func init() { commands = append(commands, serveCommand) }

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Serve the tools over MCP", Args: cobra.NoArgs,
		Example: "  cordon serve --root ~/cases\n  cordon serve --root ~/cases --http 127.0.0.1:8808",
	}
	s := serverFlags(cmd)
	address := cmd.Flags().String("http", "", "serve Streamable HTTP on `HOST:PORT` in place of stdio; clients need an agent's token")
	certFile := cmd.Flags().String("tls-cert", "", "PEM certificate `FILE` for --http, which needs one off loopback")
	keyFile := cmd.Flags().String("tls-key", "", "PEM private key `FILE` of that certificate")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		// A client that has gone must not kill the server before it has audited.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		// The heap is mostly loaded modules, which are large and cheap to mark, so
		// collecting early costs little and saves as much again.
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(50)
		}
		if cmd.Flags().Changed("http") {
			return serveHTTP(cmd.Context(), s, *address, *certFile, *keyFile)
		}
		if *certFile != "" || *keyFile != "" {
			return errors.New("--tls-cert and --tls-key need --http HOST:PORT")
		}
		return serveStdio(cmd.Context(), s)
	}
	return cmd
}

func serveStdio(ctx context.Context, s *settings) error {
	// Only JSON-RPC may reach the real stdout, whatever a library prints.
	out := os.Stdout
	os.Stdout = os.Stderr

	// A host shows a server that exits only as "Connection closed", so a
	// broken policy is served, granting nothing, and the tools give the cause.
	p, err := s.load()
	if err != nil && !p.SourceFree() {
		fmt.Fprintln(os.Stderr, "cordon: nothing is granted:", err)
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintln(os.Stderr, "cordon: waiting for an MCP client on stdin; to try a tool by hand, use cordon call")
	}
	g := gate.NewConfined(p)
	defer g.Close()
	return watched(ctx, g, p).ServeStdio(ctx, os.Stdin, out, p.Secrets.AgentToken)
}

// serveHTTP is started by a person or a service manager, who can read an error.
func serveHTTP(ctx context.Context, s *settings, address, certFile, keyFile string) error {
	p, err := s.load()
	if err != nil {
		return err
	}
	p.BearerTokens = true
	if keyFile != "" && toolsCanRead(ctx, p, keyFile) {
		return fmt.Errorf("the tools could read the TLS key\nhint: move it out of the roots, or into %s", p.Home)
	}
	listener, err := server.Listen(address, certFile, keyFile)
	if err != nil {
		return err
	}
	defer listener.Close()
	g := gate.NewConfined(p)
	defer g.Close()
	fmt.Fprintf(os.Stderr, "cordon: serving %s\nEach client sends \"Authorization: Bearer TOKEN\". To make a token: cordon agent add NAME\n", listener.URL())
	return watched(ctx, g, p).ServeStreamable(ctx, listener)
}

// watched returns a server that picks up changes to the installed modules, and tells the dashboard what it serves.
func watched(ctx context.Context, g *gate.Gate, p *policy.Policy) *server.Server {
	s := server.New(g, p, version())
	go s.Watch(ctx)
	// Without it the dashboard only lacks this server; a state folder that cannot be written fails each call.
	go func() { _ = dashboard.Publish(ctx, p, g.Registry) }()
	return s
}

// toolsCanRead reports whether any module's policy would let it open a file.
func toolsCanRead(ctx context.Context, p *policy.Policy, path string) bool {
	path, _ = filepath.Abs(path) // without a working directory, the file cannot be loaded either
	path, _ = files.RealPath(path)
	options := files.Options{AllowCredentials: p.Files.AllowCredentials, Handles: new(files.Handles)}
	for _, module := range p.Modules {
		options.AllowCredentials = append(module.AllowCredentials, options.AllowCredentials...)
	}
	file, err := files.TreeOf(&p.Settings, p.Files.Roots).Session(ctx, options).Open(path)
	if err == nil {
		file.Close()
	}
	return err == nil
}
