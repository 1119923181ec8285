package broker

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/confine"
)

// TestMain also plays the broker, and a confined server.
func TestMain(m *testing.M) {
	mainWith(func(settings []byte) (handler, error) { return testHandler(string(settings)), nil })
	if len(os.Args) == 3 && os.Args[1] == "act-server" {
		runServer(os.Args[2])
		return
	}
	if len(os.Args) > 2 && os.Args[1] == "act-trial" {
		runTrial(os.Args[2], os.Args[3:])
		return
	}
	os.Exit(m.Run())
}

func call(ctx context.Context, c *Client, function string, body []byte) ([]byte, error) {
	return c.Call(ctx, Request{Function: function, Body: body}, nil)
}

func second[T any](_ T, err error) error { return err }

// testHandler's settings name a folder, in which "work" marks its start and its end.
func testHandler(folder string) handler {
	return func(ctx context.Context, r Request, _ *trail.Trail) ([]byte, error) {
		switch r.Function {
		case "echo":
			fmt.Print(" ") // a stray print
			return r.Body, nil
		case "environment":
			return []byte(strings.Join(os.Environ(), "\n")), nil
		case "deadline":
			deadline, _ := ctx.Deadline()
			return json.Marshal(deadline.UnixNano())
		case "work":
			_ = os.WriteFile(folder+"/started", []byte(strconv.Itoa(os.Getpid())), 0o600)
			<-ctx.Done()
			return nil, os.WriteFile(folder+"/ended", nil, 0o600)
		case "panic":
			panic("a fault")
		case "exit":
			os.Exit(0)
		}
		return nil, abi.Errorf(abi.Denied, "no %s", r.Function)
	}
}

// runServer is a confined server with a call under way, which waits to be killed.
func runServer(folder string) {
	broker, err := start([]byte(folder))
	if err == nil {
		_, err = confine.Raise(confine.Rules{})
	}
	if err == nil {
		go func() { _, _ = call(context.Background(), broker, "work", nil) }()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
}
