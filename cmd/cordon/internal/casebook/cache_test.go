package casebook

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAQuestionIsAskedAgainOnlyForACause(t *testing.T) {
	const size = 1000
	cache, now := answerCache{room: 2 * (size + answerOverhead)}, time.Now()
	var failure error
	asks := func(caseID, revision string) (asked bool) {
		_, err := cache.get(question{caseID: caseID}, revision, now, func() ([]byte, error) {
			asked = true
			return make([]byte, size), failure
		})
		assert.Equal(t, failure, err)
		return asked
	}
	assert.True(t, asks("a", "1"))
	now = now.Add(100 * retryAfter)
	assert.False(t, asks("a", "1"))
	assert.True(t, asks("a", "2"), "the case has changed")

	assert.True(t, asks("b", "1"))
	assert.False(t, asks("a", "2"))
	assert.True(t, asks("c", "1"))
	assert.False(t, asks("a", "2"))
	assert.True(t, asks("b", "1"), "the answer used longest ago made room")

	failure = errors.New("unreadable")
	assert.True(t, asks("d", "1"))
	assert.False(t, asks("d", "1"))
	now = now.Add(retryAfter)
	assert.True(t, asks("d", "1"), "a failure may pass")
}
