package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"cordon/hostfuncs/statefile"
)

// An asker gets answers from the person at the terminal or, in a script, from
// the lines of standard input.
type asker struct {
	ctx      context.Context
	terminal bool
	lines    *bufio.Reader
}

func newAsker(ctx context.Context) asker {
	input := statefile.Text(io.LimitReader(os.Stdin, 1<<20))
	return asker{ctx, term.IsTerminal(int(os.Stdin.Fd())), bufio.NewReader(input)}
}

// await lets Ctrl-C end a read, and puts the terminal's echo back.
func (a asker) await(read func() (string, error)) (string, error) {
	if state, err := term.GetState(int(os.Stdin.Fd())); err == nil {
		defer func() { _ = term.Restore(int(os.Stdin.Fd()), state) }()
	}
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case <-a.ctx.Done():
		return "", errors.New("interrupted; nothing was changed")
	case err := <-done:
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return strings.TrimRight(text, "\r\n"), err
	}
}

func (a asker) password(what string) (string, error) {
	read := func() (string, error) { return a.lines.ReadString('\n') }
	if a.terminal {
		fmt.Fprintf(os.Stderr, "Type %s: ", what)
		defer fmt.Fprintln(os.Stderr)
		read = func() (string, error) {
			typed, err := term.ReadPassword(int(os.Stdin.Fd()))
			return string(typed), err
		}
	}
	password, err := a.await(read)
	if err == nil && password == "" {
		err = fmt.Errorf("%s is missing\nhint: type it at a terminal, or give it as a line on standard input", what)
	}
	return password, err
}

func (a asker) newPassword() (string, error) {
	const advised = 12
	password, err := a.password("the new master password")
	if err != nil || !a.terminal {
		return password, err
	}
	if len(password) < advised {
		fmt.Fprintln(os.Stderr, "That is short: someone who steals the vault's file could guess it. Ctrl-C starts over.")
	}
	again, err := a.password("the same password again")
	if err == nil && again != password {
		err = errors.New("the two passwords differ; nothing was changed")
	}
	return password, err
}

// agrees is false in a script.
func (a asker) agrees(question string) bool {
	if !a.terminal {
		return false
	}
	fmt.Fprint(os.Stderr, question, " [Y/n] ")
	// A reader of its own, since looking for a BOM would wait for more than "\n".
	answer, err := a.await(func() (string, error) { return bufio.NewReader(os.Stdin).ReadString('\n') })
	return err == nil && slices.Contains([]string{"", "y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
