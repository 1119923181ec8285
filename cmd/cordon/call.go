package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cordon/runtime/gate"
)

func init() { commands = append(commands, callCommand) }

func callCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "call TOOL [name=value]...",
		Short:   "Call one tool, through the same gate and audit log as the server",
		Example: "  cordon call search_text pattern='Failed password' --root /var/log",
	}
	s := serverFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("which tool?\nhint: cordon tools lists them, with their arguments")
		}
		arguments, err := encodeArguments(args[1:])
		if err != nil {
			return err
		}
		p, _ := s.load() // as in the server, a fault is reported by the call, and audited
		g := gate.NewConfined(p)
		defer g.Close()
		request := gate.Request{Tool: args[0], Arguments: arguments, Token: p.Secrets.AgentToken}
		shown := ""
		if term.IsTerminal(int(os.Stderr.Fd())) {
			request.Progress = func(_ time.Duration, text string) {
				shown = text
				fmt.Fprint(os.Stderr, "\r", shown)
			}
		}
		result := g.Call(cmd.Context(), request)
		if shown != "" {
			fmt.Fprint(os.Stderr, "\r", strings.Repeat(" ", len(shown)), "\r")
		}
		return printResult(result)
	}
	return cmd
}

// encodeArguments makes a JSON object of name=value pairs.
func encodeArguments(pairs []string) (json.RawMessage, error) {
	arguments := map[string]string{}
	for i, arg := range pairs {
		name, value, ok := strings.Cut(arg, "=")
		if _, repeated := arguments[name]; !ok || repeated {
			return nil, fmt.Errorf("argument %d is not name=value, or repeats a name\n"+
				"hint: quote a value that has spaces, as in pattern='Failed password'", i+1)
		}
		if !utf8.ValidString(arg) {
			return nil, fmt.Errorf("argument %d is not UTF-8 text", i+1)
		}
		arguments[name] = value
	}
	return json.Marshal(arguments)
}

func printResult(result gate.Result) error {
	if result.IsError {
		fmt.Fprintln(os.Stderr, result.Text)
		return errReported
	}
	_, err := fmt.Println(result.Text)
	return err
}
