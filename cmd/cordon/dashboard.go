package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"cordon"
	"cordon/cmd/cordon/internal/casebook"
	"cordon/hostfuncs/statefile"
	"cordon/runtime/agents"
	"cordon/runtime/approvals"
	"cordon/runtime/dashboard"
)

func init() { commands = append(commands, dashboardCommand) }

func dashboardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "dashboard", Short: "Watch calls and cases live in a browser, and answer approvals",
		Args: cobra.NoArgs,
	}
	s := serverFlags(cmd)
	addr := cmd.Flags().String("addr", "127.0.0.1:0", "listen on the loopback address `ADDR`; port 0 picks a free one")
	cmd.RunE = s.operate(func(cmd *cobra.Command, _ []string, o operator) error {
		store, err := approvals.Open(cmd.Context(), o.policy.Home, o.log)
		if err != nil {
			return err
		}
		tokenFile := filepath.Join(o.policy.Home, "dashboard", "read-token")
		token, err := readToken(cmd.Context(), tokenFile)
		if err != nil {
			return err
		}
		viewer := casebook.NewViewer(o.policy)
		defer viewer.Close()
		board, err := dashboard.Listen(*addr, dashboard.Config{
			AuditFile: o.policy.Audit.File, Approvals: store, Agents: agents.New(o.policy.AgentsDir(), ""),
			Cases: viewer, Policy: s.load, ReadToken: token, OpenAPI: cordon.OpenAPI,
		})
		if err != nil {
			return err
		}
		cmd.PrintErrf("Other programs can read /api/v1/ with the token in %s\n", tokenFile)
		cmd.PrintErrf("Watching %s until Ctrl-C. Keep this link to yourself, since it can approve calls:\n", o.policy.Audit.File)
		fmt.Println(board.Link())
		return board.Serve(cmd.Context())
	})
	return cmd
}

// readToken returns the token that a file holds, and makes the file the first time.
func readToken(ctx context.Context, path string) (token string, err error) {
	const minLength = 26
	folder, name := filepath.Split(path)
	err = statefile.Locked(ctx, folder, func() error {
		content, err := statefile.Read(folder, name)
		if errors.Is(err, fs.ErrNotExist) {
			content = []byte(agents.TokenPrefix + strings.ToLower(rand.Text()+rand.Text()) + "\n")
			err = statefile.Write(folder, name, content)
		}
		token = strings.TrimSpace(string(content))
		return err
	})
	if err == nil && len(token) < minLength {
		err = fmt.Errorf("the token in %s has under %d characters\nhint: delete the file to get a new one",
			path, minLength)
	}
	return token, err
}
