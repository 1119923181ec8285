package sdk

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/hostfuncs/abi"
)

type retryArgs struct {
	Text  string `json:"text,omitempty"`
	Since string `json:"since,omitempty"`
}

type secretRetryArgs struct {
	Text  string `json:"text,omitempty" secret:"true"`
	Since string `json:"since,omitempty"`
}

func retryAdvice[Args any](args Args, err error) string {
	params, _, blanks := describe[Args]()
	return adviseRetry(err, abi.Tool{Name: "look", Params: params}, reflect.ValueOf(&args).Elem(), blanks).Error()
}

func TestAnErrorRepeatsTheCallWithoutTheFault(t *testing.T) {
	notATime := Errorf(Invalid, "since is not a time")
	assert.Contains(t, retryAdvice(retryArgs{`a "b"`, "soon"}, notATime), `these arguments: {"text": "a \"b\""}`)

	for why, advice := range map[string]string{
		"a secret is never repeated": retryAdvice(secretRetryArgs{"hunter2", "soon"}, notATime),
		"the call is too long":       retryAdvice(retryArgs{strings.Repeat("x", longestRetry), "soon"}, notATime),
		"nothing optional is blamed": retryAdvice(retryArgs{"a", "24h"}, Errorf(Invalid, `text "a" is too short`)),
		"it was no bad argument":     retryAdvice(retryArgs{"a", "24h"}, Errorf(Denied, "since is refused")),
	} {
		assert.NotContains(t, advice, "again", why)
	}
}
